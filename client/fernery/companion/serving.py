"""The tools that need the code, and so run beside it as an MCP server of their own."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from fernery import __version__
from fernery.client import Client
from fernery.code import building, store
from fernery.code.answers import Answers, Unanswerable
from fernery.code.graph import Graph
from fernery.companion.anchors import Code
from fernery.companion.destination import Destination
from fernery.companion.repository import Repository
from fernery.companion.settings import Settings
from fernery.errors import FerneryError

Action = Literal[
    "callers", "callees", "call_chain", "imports", "dependents",
    "search", "explain", "path", "communities", "hubs",
]  # fmt: skip
Limit = Annotated[int, Field(ge=1, le=1_000)]
_TARGET = "A name, Class.name or path#name; a file for imports and dependents; words for search."


class CodeTools:
    def __init__(self, repository: Repository, destination: Destination) -> None:
        self._repository, self._destination = repository, destination

    def code_graph(
        self,
        action: Action,
        target: Annotated[str, Field(description=_TARGET, max_length=1_000)] = "",
        to: Annotated[str, Field(description="Where a path ends.", max_length=1_000)] = "",
        direction: Annotated[Literal["down", "up"], Field(description="Of a call_chain.")] = "down",
        depth: Annotated[int, Field(ge=1, le=10)] = 3,
        limit: Limit = 40,
    ) -> str:
        """Ask how this repository's code hangs together, for far fewer tokens than searching and
        reading. A call marked (guess) was matched by its name alone."""
        if not (target.strip() or action in ("communities", "hubs")) or (
            action == "path" and not to
        ):
            raise ToolError(f"{action} needs a target{' and `to`' * (action == 'path')}.")
        wanted = self._relative(target)

        def ask(answers: Answers) -> Iterable[str]:
            if action == "call_chain":
                return answers.chain(wanted, depth, upward=direction == "up")
            given = {"path": [wanted, to], "communities": [], "hubs": []}.get(action, [wanted])
            lines: Iterable[str] = getattr(answers, action)(*given)
            return lines

        return self._answer(ask, limit)

    def code_skeleton(self, path: str, limit: Limit = 300) -> str:
        """A source file's imports and definitions, with signatures and line ranges but no bodies.
        Use it before reading a large file."""
        return self._answer(lambda answers: answers.skeleton(self._relative(path)), limit)

    def code_verify(self, id: str) -> str:
        """Call this once you have checked that a memory still holds for the code that its file:
        and fn: tags point at. It is then no longer stale."""
        if not (server := self._destination.server):
            raise ToolError("The local memory is not running yet. Try again shortly.")
        repository = self._repository.collection
        try:
            with Client(server.url, server.api_key, timeout=30) as client:
                names = client.call("companion_anchors", repository=repository, id=id).data[
                    "anchors"
                ]
                digests = Code(self._repository).digests(names)
                event = {"id": os.urandom(12).hex(), "kind": "checked", "at": datetime.now(UTC)}
                told = event | {"ids": [id], "digests": digests}
                client.call("companion_report", repository=repository, events=[told])
        except FerneryError as error:
            raise ToolError(error.message) from None
        return f"Verified, against {', '.join(names) or 'no code'}."

    def _relative(self, target: str) -> str:
        is_path = target.startswith(("/", "./"))
        return (self._repository.inside(target) or target) if is_path else target.strip()

    def _answer(self, ask: Callable[[Answers], Iterable[str]], limit: int) -> str:
        root = self._repository.root
        if not self._repository.is_git and Path.home().is_relative_to(root):
            raise ToolError(f"{root} is no repository. Start the agent in one.")
        with closing(store.open_for_writing(self._repository.graph_file)) as database:
            building.refresh(database, root)
            try:
                return "\n".join(ask(Answers(Graph(database), limit)))
            except Unanswerable as problem:
                raise ToolError(str(problem)) from None


def serve(repository: Repository, destination: Destination, settings: Settings) -> None:
    server = MCPServer("fernery-code", version=__version__, log_level="WARNING")
    tools, is_on = CodeTools(repository, destination), settings.enabled
    is_on = is_on and not settings.ignores(str(repository.root))
    for tool in (tools.code_graph, tools.code_skeleton) if is_on and settings.graph else ():
        hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
        server.tool(annotations=hints, structured_output=False)(tool)
    if is_on and settings.anchors:
        hints = ToolAnnotations(destructive_hint=False, open_world_hint=False)
        server.tool(annotations=hints, structured_output=False)(tools.code_verify)
    server.run()
