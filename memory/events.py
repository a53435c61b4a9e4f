"""The events of memories and jobs."""

from collections import defaultdict
from collections.abc import Iterable

from core import limits
from core.events import announce
from memory.models import Job, JobStatus, Memory


def announce_memories(event: str, memories: Iterable[tuple[int, int, str]]) -> None:
    """Given each one's space, collection and id. Those of one collection share an event."""
    grouped = defaultdict(list)
    for space_id, collection_id, uid in memories:
        grouped[space_id, collection_id].append(uid)
    for (space_id, collection_id), uids in grouped.items():
        for first in range(0, len(uids), limits.EVENT_IDS):
            data = {"ids": uids[first : first + limits.EVENT_IDS]}
            announce(event, space_id=space_id, collection=collection_id, data=data)


def announce_rows(event: str, memories: Iterable[Memory]) -> None:
    announce_memories(event, ((each.space_id, each.collection_id, each.uid) for each in memories))


def announce_job(job: Job, status: str) -> None:
    """A job that its owner cancelled tells nobody, nor does one that no key may see."""
    if status in (JobStatus.DONE, JobStatus.FAILED) and job.kind != Job.Kind.ACCOUNT:
        counts = {name: getattr(job, name) for name in ("added", "updated", "removed")}
        announce(
            "job.finished" if status == JobStatus.DONE else "job.failed",
            space_id=job.space_id,
            collection=job.collection,
            data={"id": job.uid, "kind": job.kind, **counts},
        )
