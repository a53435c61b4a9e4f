"""`fernery mcp`."""

from fernery.cli.options import ApiKey, Url
from fernery.connection import Connection


def mcp(url: Url = None, api_key: ApiKey = None) -> None:
    """Serve MCP on stdin and stdout, for hosts that cannot reach the server's /mcp themselves."""
    from fernery import bridge

    bridge.run(Connection.find(url, api_key))
