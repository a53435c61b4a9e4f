"""An export may hold spaces that were shared with its caller, and only while they still are."""

from dataclasses import replace
from typing import Any

from core import hooks
from core.caller import Caller
from memory.models import Job

READER = "reader"
"""Among a job's options."""


def noted(caller: Caller) -> dict[str, Any]:
    return {"user_id": caller.user_id, "agent_id": caller.agent_id, "collection": caller.collection}


def reader_of(job: Job) -> Caller:
    """Whoever asked for it, with the spaces that they read both then and now."""
    caller = Caller(job.space.ref)
    if job.reads:
        caller = hooks.widened(replace(caller, **job.options[READER]))
    shared = tuple(space for space in caller.shared if space.pk in job.reads)
    return replace(caller, shared=shared, collection=job.collection)


def is_within_reach(job: Job) -> bool:
    return len(reader_of(job).shared) == len(job.reads)
