"""A signed-in person looking at a space that is not their account's own."""

from dataclasses import dataclass
from enum import IntEnum

from core.caller import Caller, SpaceRef


class Level(IntEnum):
    """What a visitor may do. Each level includes those below it."""

    READ = 1
    TEND = 2
    """Settle conflicts, pin, dismiss, correct, delete and export, but put nothing new in."""
    OWN = 3
    """All that one does in one's own space: add, edit, upload, import, change settings."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Visit:
    caller: Caller
    """Its `space` is the one visited. Only the memory pages are ever given it."""
    label: str
    """Whose space it is: "scout", or "Acme / Sales"."""
    back: str
    """The address of the page about its owner."""
    level: Level = Level.READ
    kind: str = ""
    """What the owner is, in lower case: "agent", "department"."""
    icon: str = "box"
    """A Lucide name."""
    note: str = ""
    """A word on its state, such as "Paused"."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Destination:
    """A space that the switcher offers."""

    space: SpaceRef
    label: str
    group: str
    """The heading over it: "Agents", or an organisation's name."""
    icon: str = "box"
    level: Level = Level.READ
    """What waits in a space of level `OWN` is shown on the person's dashboard."""
