"""What Claude Code and OpenCode are given beside the memory's tools."""

import json
import os
import shlex
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from fernery.companion import hook, settings, tools
from fernery.setup.edits import MARK, Edit, Hooks, JsonServer, OwnFile, Together
from fernery.setup.hosts import Host
from fernery.setup.launching import Launch

HOSTS = ("claude-code", "opencode") if os.name == "posix" else ()
_SUBAGENTS = ("memory-hints", "memory-researcher")
_MATCHERS = {
    "PreToolUse": "Bash",
    "PostToolUse": "|".join(tools.WATCHED),
    "PostToolUseFailure": "Bash",
}


def has_graph() -> bool:
    return all(map(find_spec, ("mcp", "networkx", "tree_sitter")))


def edits_for(host: Host, server: Edit, launch: Launch, project: Path | None) -> Iterator[Edit]:
    """`server` is the change that adds the memory's tools, whose file the code's tools share."""
    is_claude, shared = host.name == "claude-code", project is not None
    code = host.server(launch.command("code", shared=shared), project)
    assert isinstance(code, JsonServer)
    is_served = has_graph()
    yield (
        Together(server.path, (server, replace(code, name="fernery-code"))) if is_served else server
    )

    folder = project / (".claude" if is_claude else ".opencode") if project else host.folder
    command = launch.command("hook", shared=shared)
    if is_claude:
        # Even if Fernery has been uninstalled, a hook must not stand in the agent's way.
        line = f"{shlex.join(command)} || true"
        yield Hooks(folder / "settings.json", line, dict.fromkeys(hook.EVENTS, "") | _MATCHERS)
    else:
        plugin = _text("opencode.js").replace('["fernery", "hook"]', json.dumps(command), 1)
        yield OwnFile(folder / "plugins/fernery.js", plugin)
    is_wanted = settings.load().subagents
    for name in _SUBAGENTS:
        yield OwnFile(folder / f"agents/{name}.md", _subagent(name, is_claude) * is_wanted)


def _subagent(name: str, is_claude: bool) -> str:
    description, _, instructions = _text(f"{name}.md").partition("\n\n")
    if is_claude:
        own = [f"name: {name}", "disallowedTools: Edit, Write, NotebookEdit, Bash"]
    else:
        own = ["mode: subagent", "permission:", "  edit: deny", "  bash: deny"]
    head = [f"# {MARK}. Delete this line to keep changes of your own.", *own]
    return "\n".join(
        ["---", *head, f"description: {json.dumps(description)}", "---", "", instructions]
    )


def _text(name: str) -> str:
    return files("fernery.companion").joinpath("files", name).read_text("utf-8")
