"""Runs of consolidation: starting one, reading its report, and taking it back."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from core.caller import Caller
from core.pages import page, submitted
from core.registry import call
from memory.consolidation.reports import outcome
from memory.consolidation.starting import find_run, runs_of, set_upkeep
from memory.models import UNFINISHED, Job, JobStatus, Space
from memory.retention import LONGEST_DAYS

RUNS_A_PAGE = 20


class UpkeepForm(forms.Form):
    consolidates = forms.BooleanField(required=False)
    archive_after_days = forms.IntegerField(required=False, min_value=0, max_value=LONGEST_DAYS)


def settings_form(caller: Caller, data: QueryDict | None = None) -> UpkeepForm:
    space = Space.objects.values(*UpkeepForm.base_fields).get(pk=caller.space.pk)
    return UpkeepForm(data, initial=dict(space))


@page
def browse(request: HttpRequest, caller: Caller) -> HttpResponse:
    found = Paginator(runs_of(caller), RUNS_A_PAGE).get_page(request.GET.get("page"))
    runs = [_shown(job) for job in found]
    context = {
        "runs": runs,
        "page": found,
        "is_busy": any(run["is_busy"] for run in runs),
        "is_automatic": settings_form(caller).initial["consolidates"],
    }
    return render(request, "upkeep/list.html", context)


@require_POST
@page
def start(request: HttpRequest, caller: Caller) -> HttpResponse:
    started = call(caller, "memory_maintain", {"dry_run": "dry_run" in request.POST})
    return redirect("upkeep_run", started.data["job_id"])


@page
def show(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    run = _shown(find_run(caller, uid))
    report = call(caller, "memory_maintain", {"id": uid}).data["report"]
    return render(request, "upkeep/run.html", {"run": run, "report": report})


@page
def undo(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    run = _shown(find_run(caller, uid))
    if request.method != "POST":
        return render(request, "upkeep/undo.html", {"run": run})
    return redirect("upkeep_run", call(caller, "memory_maintain", {"undo": uid}).data["job_id"])


@page
def settings(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = settings_form(caller, submitted(request))
    if not form.is_valid():
        return render(request, "upkeep/settings.html", {"upkeep": form})
    set_upkeep(caller=caller, **form.cleaned_data)
    messages.success(request, "Saved.")
    return redirect("settings")


def _shown(job: Job) -> dict[str, Any]:
    is_busy, is_real = job.status in UNFINISHED, job.options.get("dry_run") is False
    line = job.error or (job.stage if is_busy and job.stage else job.status).capitalize()
    name = "Undo" if "undo" in job.options else "Run" if is_real else "Dry run"
    has_changes = bool(job.report.get("changes"))
    return {
        "job": job,
        "name": "Automatic run" if job.options.get("automatic") else name,
        "line": outcome(job) if job.status == JobStatus.DONE else line,
        "is_busy": is_busy,
        "can_undo": is_real and has_changes and not (is_busy or job.report.get("undone")),
    }


urlpatterns = [
    path("app/upkeep/", browse, name="upkeep"),
    path("app/upkeep/start/", start, name="upkeep_start"),
    path("app/upkeep/runs/<slug:uid>/", show, name="upkeep_run"),
    path("app/upkeep/runs/<slug:uid>/undo/", undo, name="upkeep_undo"),
    path("app/settings/upkeep/", settings, name="upkeep_settings"),
]
