"""What happened in a space, told to whoever listens. An event holds ids, and never text."""

from collections.abc import Mapping
from typing import Any

from core import hooks

EVENTS: dict[str, str] = {
    "memory.created": "Memories were added",
    "memory.updated": "A memory was edited, pinned, dismissed, archived or restored",
    "memory.superseded": "A memory was replaced or corrected",
    "memory.deleted": "Memories were erased",
    "conflict.raised": "Two facts may not both hold",
    "conflict.settled": "A person, an agent or the model settled a conflict",
    "job.finished": "An ingest, import, export or other job is done",
    "job.failed": "A job failed for good",
    "offer.made": "An agent was offered a memory",
    "offer.resolved": "An offer was accepted or declined",
}


def announce(
    event: str, *, space_id: int, collection: int | str | None, data: Mapping[str, Any]
) -> None:
    """Call it in the transaction that makes it true. `collection` is a primary key or a name."""
    for listen in hooks.announced:
        listen(event, space_id, collection, data)
