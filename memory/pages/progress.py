"""How a job is doing, in the words of both the lists and the tray."""

from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

from django.template.defaultfilters import filesizeformat
from django.urls import reverse

from memory.jobs.files import RESULT
from memory.models import UNFINISHED, Job, JobStatus
from memory.rendering import counted


class Progress(NamedTuple):
    state: str
    """busy, choose, done, failed or cancelled."""
    line: str
    share: float = 0
    link: str = ""
    label: str = ""


def progress_of(job: Any) -> Progress:
    """For a job of `shown_jobs`."""
    if job.status in UNFINISHED:
        idle = "waiting" if job.status == JobStatus.QUEUED else "starting"
        stage = ("cancelling" if job.cancelling else job.stage or idle).capitalize()
        line = f"{stage}, {job.progress:.0%}" if job.progress else stage
        return Progress("busy", line, job.progress)
    if job.status == JobStatus.FAILED:
        return Progress("failed", job.error)
    if job.status == JobStatus.CANCELLED:
        return Progress("cancelled", "Discarded." if "discarded" in job.state else "Cancelled.")
    own_page = reverse("job", args=[job.uid])
    if job.previewed is not None:
        line = f"Holds {counted(job.previewed)}. Nothing is stored yet."
        return Progress("choose", line, link=own_page, label="Choose conversations")
    if job.kind == Job.Kind.EXPORT:
        return _export(job)
    if job.warnings:
        warnings = counted(len(job.warnings), "warning", "warnings")
        return Progress("done", f"{_changes(job)} {warnings}.", link=own_page, label="Details")
    return Progress("done", _changes(job), link=memories_of(job), label="View")


def memories_of(job: Job) -> str:
    source = job.name if job.kind == Job.Kind.INGEST else None
    filters = {"source": source, "collection": job.collection}
    query = urlencode({name: value for name, value in filters.items() if value})
    return f"{reverse('memories')}?{query}".removesuffix("?")


def _changes(job: Job) -> str:
    if not (job.added or job.updated or job.removed):
        return "Nothing has changed."
    counts = {"updated": job.updated, "removed": job.removed, "unchanged": job.unchanged}
    rest = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    return f"{counted(job.added)} added{rest}."


def _export(job: Any) -> Progress:
    if RESULT not in job.files:
        return Progress("done", "An export is kept for a day. Export again to download it.")
    line = f"{counted(job.exported)}, {filesizeformat(job.size)}."
    # The browser may know this server by another name than its public one.
    return Progress("done", line, link=urlsplit(job.url).path, label="Download")
