"""What to paste where, to connect a client with a new key or by OAuth."""

import json
import shlex
from typing import Any, NamedTuple


class Recipe(NamedTuple):
    client: str
    advice: str
    text: str


def recipes(*, url: str, secret: str) -> list[Recipe]:
    bearer = f"Bearer {secret}"
    header = f"Authorization: {bearer}"
    return [
        Recipe(
            "Claude Code",
            "Run this in a terminal. Add `--scope user` to have it in every project.",
            _command(
                ["claude", "mcp", "add", "--transport", "http", "fernery", f"{url}/mcp"],
                ["--header", header],
            ),
        ),
        Recipe(
            "MCP over HTTP",
            "For a client that takes an address. Merge this into its MCP configuration.",
            _servers({"type": "http", "url": f"{url}/mcp", "headers": {"Authorization": bearer}}),
        ),
        Recipe(
            "MCP over stdio",
            "For a client that starts a command, such as Claude Desktop. "
            "Give the full path of `fernery` if it is not on the client's PATH.",
            _servers(
                {
                    "command": "fernery",
                    "args": ["mcp"],
                    "env": {"FERNERY_URL": url, "FERNERY_API_KEY": secret},
                }
            ),
        ),
        Recipe(
            "curl",
            "Every tool is a POST of its arguments.",
            _command(
                ["curl", f"{url}/api/v1/memory_recall"],
                ["-H", header],
                ["-H", "Content-Type: application/json"],
                ["-d", json.dumps({"query": "When does the ferry leave?"})],
            ),
        ),
    ]


def connector_recipes(*, url: str) -> list[Recipe]:
    """For the clients that need only the address, and then ask the person's consent."""
    address = f"{url}/mcp"
    from_afar = (
        ""
        if url.startswith("https://")
        else " It calls from its own servers, so it needs a public https address, which this is "
        "not. The operator sets one in `FERNERY_PUBLIC_URL`."
    )
    return [
        Recipe(
            "Claude Code",
            "Run this in a terminal. Then type `/mcp` in Claude Code, and authenticate.",
            _command(["claude", "mcp", "add", "--transport", "http", "fernery", address]),
        ),
        Recipe(
            "claude.ai",
            "In its settings, under Connectors, add a custom connector with this address."
            + from_afar,
            address,
        ),
        Recipe(
            "ChatGPT",
            "In its settings, turn on developer mode, and create an app with this address and "
            "OAuth." + from_afar,
            address,
        ),
        Recipe("Others", "Give this to any MCP client that signs in with OAuth.", address),
    ]


def _command(*lines: list[str]) -> str:
    return " \\\n  ".join(shlex.join(line) for line in lines)


def _servers(entry: dict[str, Any]) -> str:
    return json.dumps({"mcpServers": {"fernery": entry}}, indent=2)
