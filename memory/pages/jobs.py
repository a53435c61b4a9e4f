"""Lists of jobs, which ask for themselves again for as long as one of their jobs runs."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Case, F, Q, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh, trigger_client_event

from core.arguments import storable
from core.caller import Caller
from core.errors import Conflict
from core.pages import page, wants_fragment
from memory.jobs.queue import can_retry, cancel_job, jobs_of, retry_job
from memory.models import Job, JobStatus
from memory.pages.progress import progress_of

JOBS_A_PAGE = 25
JOBS_AT_A_GLANCE = 5
_FAILURES_STAND_OUT = timedelta(days=1)

_FAILED = Q(status=JobStatus.FAILED)
_AWAITS_A_CHOICE = Q(status=JobStatus.DONE, options__contains={"preview": True})
_IDLE_POLL = Q(options__contains={"automatic": True}, added=0, updated=0, removed=0) & ~_FAILED
_URGENCY = Case(
    When(status=JobStatus.RUNNING, then=0),
    When(_AWAITS_A_CHOICE, then=1),
    When(status=JobStatus.QUEUED, then=2),
    default=3,
)


def shown_jobs(caller: Caller) -> QuerySet[Job]:
    """Without their reports and options, since those of a chat export can take megabytes.

    Runs of consolidation have the Upkeep page.
    """
    jobs = jobs_of(caller).exclude(kind=Job.Kind.MAINTAIN).defer("report", "options")
    return jobs.annotate(
        previewed=F("report__preview__memories"),
        exported=F("report__count"),
        size=F("report__size"),
        url=F("report__url"),
        urgency=_URGENCY,
    ).order_by("urgency", "-pk")


def listing(caller: Caller, show: str, *, uid: str = "", number: str = "1") -> dict[str, Any]:
    """What `sources/parts/jobs.html` is given."""
    lately = Q(finished_at__gt=timezone.now() - _FAILURES_STAND_OUT)
    wanted, size = {
        "one": (Q(uid=uid), 1),
        "incoming": (~Q(kind=Job.Kind.EXPORT) & ~_IDLE_POLL, JOBS_AT_A_GLANCE),
        "transfers": (~Q(kind=Job.Kind.INGEST), JOBS_AT_A_GLANCE),
        "pressing": ((Q(urgency__lt=3) | _FAILED & lately) & ~_IDLE_POLL, JOBS_AT_A_GLANCE),
        "failed": (_FAILED, JOBS_A_PAGE),
    }.get(show, (~_IDLE_POLL, JOBS_A_PAGE))
    found = Paginator(shown_jobs(caller).filter(wanted), size).get_page(number)
    rows = [(job, progress_of(job), can_retry(job)) for job in found]
    busy = [job.uid for job, progress, _ in rows if progress.state == "busy"]
    again = {"show": show, "job": uid, "page": found.number, "busy": ",".join(busy)}
    return {
        "show": show,
        "rows": rows,
        "page": found,
        "is_paged": size == JOBS_A_PAGE,
        "busy": again["busy"],
        "query": urlencode(again),
    }


def jobs_panel(caller: Caller) -> dict[str, Any] | None:
    jobs = listing(caller, "pressing")
    return {"jobs": jobs} if jobs["rows"] else None


@page
def browse(request: HttpRequest, caller: Caller) -> HttpResponse:
    asked = request.GET
    uid = storable(asked.get("job", ""))
    jobs = listing(caller, asked.get("show", "all"), uid=uid, number=asked.get("page", "1"))
    if not wants_fragment(request):
        return render(request, "sources/jobs.html", {"jobs": jobs})
    response = render(request, "sources/parts/jobs.html", {"jobs": jobs})
    if jobs["busy"] != asked.get("busy", ""):
        trigger_client_event(response, "sources-changed")
    return response


@require_POST
@page
def cancel(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    return acting(request, lambda: cancel_job(caller=caller, uid=uid))


@require_POST
@page
def retry(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    return acting(request, lambda: retry_job(caller=caller, uid=uid))


def acting(request: HttpRequest, act: Callable[[], object]) -> HttpResponse:
    """Answer a button without leaving the page, which would stop the uploads under way."""
    try:
        act()
    except Conflict as error:
        messages.error(request, error.message)
        response: HttpResponse = HttpResponseClientRefresh()
    else:
        response = trigger_client_event(HttpResponse(status=204), "jobs-changed")
    return response if wants_fragment(request) else redirect("sources")
