"""What the demo holds, in the order it goes in. A feature adds a module here, and lists it.

An area is filled once, through the public tools. One that was interrupted starts over, so its
`fill` must be safe to repeat.
"""

from collections.abc import Callable

from config.demo.areas import (
    agents,
    changes,
    chat,
    claims,
    companion,
    conversations,
    decisions,
    files,
    graph,
    installed,
    knowledge,
    listings,
    organisation,
    skills,
    upkeep,
    use,
    wire,
)
from fernery import Client

AREAS: list[tuple[str, Callable[[Client], None]]] = [
    ("knowledge", knowledge.fill),
    ("conversations", conversations.fill),
    ("changes", changes.fill),
    ("decisions", decisions.fill),
    ("graph", graph.fill),
    ("files", files.fill),
    ("upkeep", upkeep.fill),
    ("agents", agents.fill),
    ("wire", wire.fill),
    ("chat", chat.fill),
    ("organisation", organisation.fill),
    ("claims", claims.fill),
    ("skills", skills.fill),
    ("listings", listings.fill),
    ("installed", installed.fill),
    ("companion", companion.fill),
    ("use", use.fill),
]
