"""Who is calling, and what they may touch."""

from dataclasses import dataclass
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
    "manage": "Manage keys and collections",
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
    key_id: int | None = None

    @property
    def readable(self) -> tuple[SpaceRef, ...]:
        return (self.space, *self.shared)

    def require(self, capability: str) -> None:
        if capability not in self.capabilities:
            raise Forbidden(
                f"This key lacks the '{capability}' capability. Use a key that was granted it."
            )
