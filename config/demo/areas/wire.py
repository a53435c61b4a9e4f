"""Calls reported by agents that run elsewhere, one of them a stranger."""

from fernery import Client

_EVENTS = [
    {"agent": "bakery-buyer", "action": "execute_tool mill_prices", "ms": 412},
    {"agent": "harbour-desk", "action": "execute_tool tide_table", "ms": 5000, "ok": False},
    {"agent": "harbour-desk", "action": "execute_tool tide_table", "ms": 238},
    {"agent": "booking-site", "action": "invoke_agent", "target": "visitor-guide", "ms": 1840},
]


def fill(client: Client) -> None:
    client.report(*(event | {"id": f"demo-{number}"} for number, event in enumerate(_EVENTS)))
