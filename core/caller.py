"""Who is calling, and what they may touch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from core.errors import Forbidden

CAPABILITIES: dict[str, str] = {
    "read": "Recall, read and list memories",
    "write": "Add and edit memories",
    "delete": "Erase memories",
    "time": "Read history and settle conflicts",
    "decisions": "Record and recall decisions",
    "structure": "Walk and maintain topics and links",
    "ingest": "Bring in files, media and pages",
    "transfer": "Export and import",
    "agents": "Ask other agents and hand memories over",
    "org": "Share with, and ask, an organisation",
    "skills": "Read skills",
    "manage": "Manage keys, collections, agents and organisations",
}
ALL_CAPABILITIES = frozenset(CAPABILITIES)
EVERYDAY_CAPABILITIES = frozenset({"read", "write", "time"})


class SpaceRef(NamedTuple):
    pk: int
    uid: str


@dataclass(frozen=True, slots=True)
class Caller:
    """Built afresh for each request, so that a revocation holds from the next one."""

    space: SpaceRef
    """The caller's own space: the only one it writes to."""
    capabilities: frozenset[str] = ALL_CAPABILITIES
    collection: str | None = None
    """When set, the only collection the caller can see or write."""
    shared: tuple[SpaceRef, ...] = ()
    """Other spaces the caller reads without asking."""
    user_id: int | None = None
    """The account; for an agent, its owner's."""
    key_id: int | None = None
    agent_id: int | None = None
    organisations: tuple[int, ...] = ()
    """Those it belongs to, or as an agent was assigned to."""
    owners: Mapping[str, str] = field(default_factory=dict, hash=False)
    """For the id of each readable space that is not the caller's own, whose it is."""
    door: str = "page"
    """How the call came: `page`, `rest`, `mcp` or `chat`."""
    is_unaffiliated: bool = field(default=False, compare=False)
    """Its door saw that the account is in no organisation, which spares looking for one."""

    @property
    def readable(self) -> tuple[SpaceRef, ...]:
        return (self.space, *self.shared)

    def require(self, capability: str) -> None:
        if capability not in self.capabilities:
            raise Forbidden(
                f"This key lacks the '{capability}' capability. Use a key that was granted it."
            )
