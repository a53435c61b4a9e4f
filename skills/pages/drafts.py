"""Asking for a draft, watching it being made, and taking it to the editor."""

from typing import Any

from csp.constants import SELF
from csp.decorators import csp_update
from django import forms
from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from core import limits, llm
from core.caller import Caller
from core.errors import FerneryError, InvalidArgument, NotFound
from core.pages import errors_on, page, submitted, wants_fragment
from core.pages.fields import Line
from memory.ingest.sources import sources_of
from memory.jobs.files import UPLOAD, open_job_file
from memory.models import UNFINISHED, JobStatus
from memory.pages.uploads import uploaded
from skills.drafting import services
from skills.drafting.asking import as_text
from skills.drafting.outline import Passage
from skills.format import SkillFiles
from skills.models import Draft
from skills.pages.editor import editor_page

_SOURCES_OFFERED = 200
_TOPICS_OFFERED = 30


class StartForm(forms.Form):
    source = Line()
    subject = Line(widget=forms.TextInput({"list": "topics", "autocomplete": "off"}))


# A recording is played back from the browser's memory before it is sent.
@csp_update({"media-src": [SELF, "blob:"]})
@page
def drafts(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = StartForm(submitted(request), initial={"subject": request.GET.get("subject")})
    if form.is_valid():
        with errors_on(form):
            return redirect("draft", _start(request, caller, form.cleaned_data).job.uid)
    context = {
        "form": form,
        "drafts": services.list_drafts(caller).defer("passages", "skill_md", "rejected"),
        "sources": sources_of(caller).values("uid", "name")[:_SOURCES_OFFERED],
        "topics": services.topics_of(caller)[:_TOPICS_OFFERED],
        "has_model": llm.is_configured(),
        "is_remote": llm.is_remote(),
        "minutes": limits.DRAFT_RECORDING_MINUTES,
    }
    return render(request, "skills/drafts/list.html", context)


@require_POST
@page
def take_recording(request: HttpRequest, caller: Caller) -> HttpResponse:
    """Answers in JSON, so that a refusal leaves the recording in the page."""
    try:
        draft = _from_upload(request, caller, is_recording=True)
    except FerneryError as error:
        return JsonResponse({"error": error.message}, status=error.status)
    return JsonResponse({"url": reverse("draft", args=[draft.job.uid])})


@require_safe
@page
def show_draft(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    if wants_fragment(request):
        draft = services.list_drafts(caller).filter(job__uid=uid).defer("passages").first()
        if not draft or draft.job.status not in UNFINISHED:
            return HttpResponseClientRefresh()
        return render(request, "skills/drafts/progress.html", {"job": draft.job})
    draft = services.find_draft(caller, uid)
    context = {
        "draft": draft,
        "job": draft.job,
        "files": _files(draft),
        "is_busy": draft.job.status in UNFINISHED,
        "read": as_text([Passage(*each) for each in draft.passages]),
        "expires_at": services.expires_at(draft),
    }
    return render(request, "skills/drafts/show.html", context)


@require_safe
@page
def edit_draft(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    draft = services.find_draft(caller, uid)
    if files := _files(draft):
        return editor_page(request, caller, files, notices=draft.job.warnings, draft_id=uid)
    return redirect("draft", uid)


@require_POST
@page
def retry_draft(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    services.retry_draft(caller=caller, uid=uid)
    return redirect("draft", uid)


@page
def discard_draft(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    if request.method != "POST":
        draft = services.find_draft(caller, uid)
        return render(request, "skills/drafts/discard.html", {"draft": draft, "job": draft.job})
    services.discard_draft(caller=caller, uid=uid)
    messages.success(request, "The draft was discarded.")
    return redirect("drafts")


def _download(request: HttpRequest, caller: Caller, uid: str) -> HttpResponseBase:
    job = services.find_draft(caller, uid).job
    if UPLOAD not in job.files:
        raise NotFound("This draft has no upload.")
    return FileResponse(
        open_job_file(job, UPLOAD),
        as_attachment=True,
        filename=job.name,
        content_type="application/octet-stream",
    )


download_upload = require_safe(page(_download))  # type: ignore[arg-type]


def _start(request: HttpRequest, caller: Caller, given: dict[str, Any]) -> Draft:
    if "subject" in request.POST:
        return services.draft_from_topic(caller=caller, subject=given["subject"] or "")
    if not given["source"]:
        return _from_upload(request, caller)
    if request.FILES:
        raise InvalidArgument("Choose a file or a source, and not both.")
    return services.draft_from_source(caller=caller, uid=given["source"])


def _from_upload(request: HttpRequest, caller: Caller, *, is_recording: bool = False) -> Draft:
    if len(files := uploaded(request)) != 1:
        raise InvalidArgument("Choose one file to draft from.")
    return services.draft_from_upload(caller=caller, upload=files[0], is_recording=is_recording)


def _files(draft: Draft) -> SkillFiles | None:
    return SkillFiles.parse(draft.skill_md) if draft.job.status == JobStatus.DONE else None
