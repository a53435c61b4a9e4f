"""The admin's status page."""

import shutil
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import redis
from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import filesizeformat, pluralize
from django.views.decorators.http import require_http_methods

from core import llm
from core.causes import cause_of
from core.errors import Unavailable
from fernery import __version__
from memory import runtime
from memory.models import Job, JobStatus
from operations import alerts, problems, pulse, queues, rates

LOW_DISK_BYTES = 1 << 30
LATE_SECONDS = 120


class Service(NamedTuple):
    name: str
    state: str
    """`ok`, `off`, `failing`, or `set` for one that is not tried."""
    detail: str


@require_http_methods(["GET", "HEAD", "POST"])
def status(request: HttpRequest) -> HttpResponse:
    if not request.user.has_perm("memory.view_job"):
        raise PermissionDenied
    if request.method == "POST":
        _try_alert(request)
        return redirect("status")
    heard = _from_redis()
    services = [_database(), *heard.pop("services"), *_models(), _disk()]
    context = {
        "title": "Status",
        "version": __version__,
        "services": services,
        "failing": [each.name for each in services if each.state == "failing"],
        "queues": [each for each in queues.queues() if each.waiting or each.running],
        "late_seconds": LATE_SECONDS,
        "unorganised": queues.unorganised_memories(),
        "failed_jobs": Job.objects.filter(status=JobStatus.FAILED).count(),
        "window": rates.WINDOW_MINUTES,
        "alert": settings.ALERT_FORMAT if settings.ALERT_URL else "",
        "alert_errors": settings.ALERT_ERRORS,
        "alert_percent": settings.ALERT_PERCENT,
    }
    return render(request, "admin/status.html", admin.site.each_context(request) | context | heard)


def _try_alert(request: HttpRequest) -> None:
    if not settings.ALERT_URL:
        messages.error(request, "No alert is set up. Set FERNERY_ALERT_URL.")
        return
    try:
        alerts.send("A test from Fernery", "Alerts will arrive here.")
    except Unavailable as error:
        messages.error(request, error.message)
    else:
        messages.success(request, "The test alert was delivered.")


def _from_redis() -> dict[str, Any]:
    try:
        pulse.flush()
        rate = rates.recent()
        return {
            "services": [Service("Redis", "ok", "Answering"), *_processes(pulse.living())],
            "rate": rate,
            "too_many_errors": alerts.is_too_high(rate),
            "firing": alerts.is_firing(),
            "problems": problems.recent(),
        }
    except redis.RedisError as error:
        return {"services": [Service("Redis", "failing", cause_of(error))]}


def _processes(living: list[pulse.Process]) -> Iterator[Service]:
    for role, name in pulse.ROLES.items():
        if hosts := [each.host for each in living if each.role == role]:
            count = f"{len(hosts)} process{pluralize(hosts, 'es')}"
            yield Service(name, "ok", f"{count} on {', '.join(dict.fromkeys(hosts))}")
        else:
            yield Service(name, "failing", f"None heard from in {pulse.SILENT_SECONDS} seconds")


def _database() -> Service:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT split_part(current_setting('server_version'), ' ', 1),"
            " pg_database_size(current_database()), current_setting('max_connections'),"
            " (SELECT sum(numbackends) FROM pg_stat_database)"
        )
        version, size, most, used = cursor.fetchone()
    detail = f"PostgreSQL {version}, {filesizeformat(size)}, {used} of {most} connections"
    return Service("Database", "ok", detail)


def _models() -> Iterator[Service]:
    if (embedder := runtime.embedder()) is None:
        yield Service("Embedder", "off", "Recall is by keyword alone")
    elif problem := runtime.embedder_problem():
        yield Service("Embedder", "failing", problem)
    else:
        yield Service("Embedder", "ok", embedder.name)
    if llm.is_configured():
        where = f"{settings.LLM_MODEL} at {urlsplit(settings.LLM_URL).hostname}"
        yield Service("Language model", "set", f"{where}; not called from this page")
    else:
        yield Service("Language model", "off", "None is set up")


def _disk() -> Service:
    try:
        room = shutil.disk_usage(settings.DATA_DIR)
    except OSError as error:
        return Service("Data folder", "failing", cause_of(error))
    detail = f"{filesizeformat(room.free)} free of {filesizeformat(room.total)}"
    return Service("Data folder", "ok" if room.free >= LOW_DISK_BYTES else "failing", detail)
