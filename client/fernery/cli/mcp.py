"""`fernery mcp`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from fernery.cli.options import ApiKey, Url
from fernery.connection import Connection
from fernery.profiles import chosen

_PANEL = "A local memory"


def mcp(
    url: Url = None,
    api_key: ApiKey = None,
    local: Annotated[
        bool, Option("--local", help="Even if a server is configured.", rich_help_panel=_PANEL)
    ] = False,
    data_dir: Annotated[Path | None, Option(help="Its folder.", rich_help_panel=_PANEL)] = None,
    agent: Annotated[
        str | None, Option(help="Use this agent's memory.", rich_help_panel=_PANEL)
    ] = None,
) -> None:
    """Serve MCP on stdin and stdout. With no server configured, start or join a local one."""
    from fernery import bridge, running

    if local or data_dir or agent or not any(chosen(url, api_key, None)):
        # The descriptor stays open, and so the server running, until this process ends.
        connection = running.attach(data_dir, agent)[0]
        if not agent:
            from fernery.companion.destination import Destination

            with suppress(OSError):
                Destination(str(data_dir or "")).announce(connection.url, connection.api_key)
        bridge.run(connection)
    else:
        bridge.run(Connection.find(url, api_key))
