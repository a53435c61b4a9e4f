import base64
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from core import limits
from core.caller import Caller
from core.registry import Effect, Reply, tool
from memory.bundles.arguments import ExportArguments, ImportArguments
from memory.bundles.results import withdraw_if_out_of_reach
from memory.bundles.starting import start_export, start_import
from memory.jobs.files import RESULT, open_job_file
from memory.jobs.queue import find_job
from memory.jobs.shapes import JobData, follow_job, job_reply
from memory.models import UNFINISHED, Job, JobStatus


class Exported(JobData):
    filename: str
    count: int | None
    """How many memories it holds. This and the fields below are null until it is done."""
    size: int | None
    url: str | None
    """Needs no key, and lasts a day."""
    data: str | None
    """The file in base64, if it is small."""


def _export_reply(job: Job) -> Reply[Exported]:
    withdraw_if_out_of_reach(job)
    reply, data = job_reply(job), None
    report = job.report if job.status == JobStatus.DONE else {}
    if report and report["size"] <= limits.INLINE_EXPORT_BYTES:
        # An erasure may have deleted it this very moment.
        with suppress(FileNotFoundError), open_job_file(job, RESULT) as file:
            data = base64.b64encode(file.read()).decode()
    exported = Exported(
        **reply.data,
        filename=job.name,
        count=report.get("count"),
        size=report.get("size"),
        url=report.get("url"),
        data=data,
    )
    return Reply(reply.text, exported)


def _follow_export(caller: Caller, data: Mapping[str, Any]) -> Reply[Exported] | None:
    return _export_reply(find_job(caller, data["job_id"])) if data["status"] in UNFINISHED else None


@tool(title="Export", capability="transfer", follow=_follow_export)
def memory_export(caller: Caller, args: ExportArguments) -> Reply[Exported]:
    """Export the memories you read, or those that pass the filters, to a file at an expiring URL:
    a bundle for memory_import, JSON Lines, CSV, or a zip of Markdown notes."""
    return _export_reply(start_export(caller=caller, args=args))


@tool(title="Import", capability="transfer", effect=Effect.ADDS, open_world=True, follow=follow_job)
def memory_import(caller: Caller, args: ImportArguments) -> Reply[JobData]:
    """Import a bundle made by memory_export, with its history and decisions. What is already here
    is not added again. For any other file, use memory_ingest."""
    return job_reply(start_import(caller=caller, args=args))
