"""One job. For a chat export, this is where its conversations are chosen."""

from contextlib import ExitStack
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from core.arguments import parse_arguments
from core.caller import Caller
from core.errors import Conflict, InvalidArgument
from core.pages import page
from core.registry import call
from core.uploads import Upload
from memory.ingest.arguments import IngestArguments, shaping
from memory.ingest.submitting import submit
from memory.jobs.files import UPLOAD, open_job_file
from memory.jobs.queue import cancel_job, find_job
from memory.models import Job, JobStatus
from memory.pages.jobs import listing
from memory.pages.progress import memories_of

_ASKS_FOR_PRIVATE = "`private`"


@page
def show(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    job = find_job(caller, uid)
    if not (preview := _preview(job)):
        context = {"job": job, "jobs": listing(caller, "one", uid=uid)}
        return render(request, "sources/job.html", context | {"memories": memories_of(job)})
    warnings = [each for each in job.warnings if _ASKS_FOR_PRIVATE not in each]
    context = {
        "job": job,
        "preview": preview,
        "warnings": warnings,
        "withholds": len(warnings) < len(job.warnings),
    }
    return render(request, "sources/choose.html", context)


@require_POST
@page
def load(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    job = find_job(caller, uid)
    if not (preview := _preview(job)):
        return redirect("job", uid)
    # One field, with a 1 or a 0 for each conversation: a field each would pass Django's limit.
    marks, groups = request.POST.get("chosen", ""), preview["groups"]
    threads = [group["thread"] for group, mark in zip(groups, marks, strict=False) if mark == "1"]
    arguments: dict[str, Any] = {"job_id": uid}
    if len(threads) < len(groups):
        arguments["threads"] = threads
    if collection := request.POST.get("collection", "").strip():
        arguments["collection"] = collection
    try:
        if not threads or len(marks) != len(groups):
            raise InvalidArgument("Choose at least one conversation.")
        call(caller, "memory_ingest", arguments)
    except (InvalidArgument, Conflict) as error:
        messages.error(request, error.message)
        return redirect("job", uid)
    return redirect("sources")


@require_POST
@page
def include_private(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    """Read the same upload again, as a new preview."""
    job = find_job(caller, uid)
    if not _preview(job):
        return redirect("job", uid)
    arguments = shaping(job.options) | {"source": job.name, "collection": job.collection}
    arguments |= {"private": True, "preview": True}
    with ExitStack() as stack:
        if UPLOAD in job.files:
            arguments["data"] = Upload(stack.enter_context(open_job_file(job, UPLOAD)))
        else:
            arguments["url"] = job.options.get("url")
        again = submit(caller=caller, args=parse_arguments(IngestArguments, arguments))
    cancel_job(caller=caller, uid=uid)
    return redirect("job", again.uid)


def _preview(job: Job) -> dict[str, Any] | None:
    return job.report.get("preview") if job.status == JobStatus.DONE else None
