"""The tools as plain function schemas, for any framework or model API."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

from fernery.client import Client
from fernery.errors import FerneryError, InvalidArgument, NotFound
from fernery.results import Tool

Style = Literal["openai", "responses", "anthropic", "plain"]

_THE_MODELS_TO_MEND = (400, 402, 403, 404, 409, 413)


def offered(tools: Sequence[Tool], only: Collection[str] | None) -> list[Tool]:
    """Those named; or else all of the key's but those that can destroy something."""
    if only is None:
        return [each for each in tools if not each.destroys]
    if missing := set(only) - {each.name for each in tools}:
        raise NotFound(f"This key has no tool named {min(missing)!r}.")
    return [each for each in tools if each.name in only]


def told_to_the_model(error: FerneryError) -> str:
    """A refusal is the model's to work around. A dead server or a bad key is raised again."""
    if error.code == "bad_reply" or error.status not in _THE_MODELS_TO_MEND:
        raise error
    return f"{error.code}: {error.message}"


class Functions:
    """Describes tools to a model, and runs the calls that it makes."""

    def __init__(self, client: Client, *, only: Collection[str] | None = None) -> None:
        self._client = client
        self.tools = offered(client.tools(), only)

    def schemas(self, style: Style = "openai") -> list[dict[str, Any]]:
        """`openai` is for Chat Completions, and `responses` for OpenAI's Responses API."""
        key = "input_schema" if style == "anthropic" else "parameters"
        plain = [
            {"name": t.name, "description": t.description, key: t.parameters} for t in self.tools
        ]
        if style == "openai":
            return [{"type": "function", "function": each} for each in plain]
        if style == "responses":
            return [{"type": "function", "strict": False, **each} for each in plain]
        return plain

    def run(self, name: str, arguments: str | Mapping[str, Any]) -> str:
        """What to give the model as the call's result. A tool that was not offered is refused."""
        try:
            if all(each.name != name for each in self.tools):
                raise NotFound(f"No tool named {name[:80]!r} was offered.", status=404)
            return self._client.call(name, **_parsed(arguments)).text
        except FerneryError as error:
            return told_to_the_model(error)


def _parsed(arguments: str | Mapping[str, Any]) -> Mapping[str, Any]:
    try:
        given = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, Mapping):
        raise InvalidArgument("The arguments must be one JSON object.", status=400)
    return given
