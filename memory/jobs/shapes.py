"""A job as callers are shown it."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from core import limits
from core.caller import Caller
from core.registry import Reply
from memory.jobs.queue import find_job
from memory.models import UNFINISHED, Job, JobStatus
from memory.reading.rows import iso
from memory.rendering import counted, one_line

Wait = Annotated[
    float,
    Field(30, ge=0, le=limits.WAIT_SECONDS, description="Seconds to wait for the job to end."),
]
_GROUPS_IN_TEXT = 50


class JobData(TypedDict):
    job_id: str
    kind: str
    status: str
    source: str
    collection: str | None
    stage: str
    progress: float
    """From 0 to 1."""
    added: int
    updated: int
    removed: int
    unchanged: int
    warnings: list[str]
    error: str | None
    report: dict[str, Any]
    created_at: str
    finished_at: str | None


def job_data(job: Job) -> JobData:
    return JobData(
        job_id=job.uid,
        kind=job.kind,
        status=job.status,
        source=job.name,
        collection=job.collection,
        stage="cancelling" if job.cancelling else job.stage,
        progress=round(job.progress, 4),
        added=job.added,
        updated=job.updated,
        removed=job.removed,
        unchanged=job.unchanged,
        warnings=job.warnings,
        error=job.error or None,
        report=job.report,
        created_at=iso(job.created_at),
        finished_at=iso(job.finished_at) if job.finished_at else None,
    )


def job_reply(job: Job) -> Reply[JobData]:
    lines = [f"{_headline(job)} (job {job.uid})", *map(one_line, job.warnings)]
    if job.status == JobStatus.DONE and (preview := job.report.get("preview")):
        lines += [_group_line(group) for group in preview["groups"][:_GROUPS_IN_TEXT]]
    return Reply("\n".join(lines), job_data(job))


def follow_job(caller: Caller, data: Mapping[str, Any]) -> Reply[JobData] | None:
    return job_reply(find_job(caller, data["job_id"])) if data["status"] in UNFINISHED else None


def _headline(job: Job) -> str:
    name = one_line(job.name)
    if job.status == JobStatus.FAILED:
        return f"Failed. {one_line(job.error)}"
    if job.status == JobStatus.CANCELLED:
        return f"{name}: cancelled."
    if job.status in UNFINISHED:
        return f"{name}: {job.stage or job.status}, {job.progress:.0%}. Follow it with memory_job."
    if preview := job.report.get("preview"):
        return (
            f"{name} holds {counted(preview['memories'])}; none is stored yet. To store them, call "
            "memory_ingest with this job_id, and with threads to choose among them."
        )
    if url := job.report.get("url"):
        return f"{name} is ready at {url}"
    counts = {"updated": job.updated, "removed": job.removed, "unchanged": job.unchanged}
    rest = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    return f"{name}: {counted(job.added)} added{rest}."


def _group_line(group: Mapping[str, Any]) -> str:
    label = one_line(group["title"] or group["sample"])
    return f"- {label} ({counted(group['memories'])}, thread {one_line(group['thread'])})"
