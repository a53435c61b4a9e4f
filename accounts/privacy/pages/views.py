"""The account's Privacy tab, and the public notice."""

import time
from typing import cast

from allauth.account.adapter import get_adapter
from allauth.account.decorators import reauthentication_required
from django import forms
from django.conf import settings
from django.contrib.auth import logout
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts.models import User
from accounts.privacy import auditing, closing, exporting, notice
from accounts.signin.devices import SIGNED_IN_AT, device_name
from core.audit import audit
from core.caller import Caller
from core.errors import NotFound
from core.pages import errors_on, page, submitted, wants_fragment
from memory.files.serving import file_response
from memory.jobs.expiry import RESULTS_KEPT
from memory.jobs.files import RESULT, open_job_file
from memory.models import UNFINISHED, JobStatus

EVENTS_A_PAGE = 50


class DeletionForm(forms.Form):
    email = forms.CharField(widget=forms.EmailInput({"autocomplete": "off"}))


@page
@require_safe
def privacy(request: HttpRequest, caller: Caller) -> HttpResponse:
    job = exporting.exports_of(cast(User, request.user)).first()
    is_ready = job and job.status == JobStatus.DONE and RESULT in job.files
    context = {
        "job": job,
        "is_busy": job and job.status in UNFINISHED,
        "ready_until": is_ready and job and job.finished_at and job.finished_at + RESULTS_KEPT,
    }
    name = "privacy/export.html" if wants_fragment(request) else "privacy/tab.html"
    return render(request, name, context)


@page
@require_POST
def start_export(request: HttpRequest, caller: Caller) -> HttpResponse:
    exporting.start_export(user=cast(User, request.user), request=request)
    return redirect("account_privacy")


@page
@require_safe
def download_export(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    ready = exporting.exports_of(cast(User, request.user)).filter(status=JobStatus.DONE)
    gone = NotFound("There is no such export.")
    if not (job := next((each for each in ready if each.uid == uid), None)):
        raise gone
    try:
        file = open_job_file(job, RESULT)
    except FileNotFoundError:
        raise gone from None
    audit("export.downloaded", user_id=caller.user_id, subject=job.name, request=request)
    response = file_response(
        request, file, size=job.report["size"], name=job.name, media_type="application/zip"
    )
    return cast(HttpResponse, response)


@page
@require_safe
def audit_log(request: HttpRequest, caller: Caller) -> HttpResponse:
    area = given if (given := request.GET.get("show", "")) in auditing.AREAS else ""
    events = auditing.events_of(request.user.pk or 0, area=area)
    rows = Paginator(events, EVENTS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "rows": rows,
        "events": [
            auditing.present(each) | {"device": each.browser and device_name(each.browser)}
            for each in rows
        ],
        "area": area,
        "areas": [(name, label) for name, (label, _) in auditing.AREAS.items()],
        "days": settings.AUDIT_DAYS,
    }
    return render(request, "privacy/audit.html", context)


@page
@reauthentication_required
def delete_account(request: HttpRequest, caller: Caller) -> HttpResponse:
    user, form = cast(User, request.user), DeletionForm(submitted(request))
    must_sign_in = _has_nothing_to_confirm_with(request)
    if form.is_valid() and not must_sign_in:
        if User.objects.normalize_email(form.cleaned_data["email"]) != user.email:
            form.add_error("email", "That is not this account's address.")
        else:
            with errors_on(form):
                closing.close_account(user=user)
                logout(request)
                return redirect("account_deleted")
    context = {"form": form, "plan": closing.plan_deletion(user), "must_sign_in": must_sign_in}
    return render(request, "privacy/delete.html", context)


@require_safe
def deleted(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("account_privacy")
    return render(request, "privacy/deleted.html")


@require_safe
def public_notice(request: HttpRequest) -> HttpResponse:
    return render(request, "privacy/notice.html", notice.facts())


def _has_nothing_to_confirm_with(request: HttpRequest) -> bool:
    """With no password and no second factor, only a fresh sign-in shows that it is the owner."""
    age = time.time() - request.session.get(SIGNED_IN_AT, 0)
    is_stale = age >= settings.ACCOUNT_REAUTHENTICATION_TIMEOUT
    return is_stale and not get_adapter(request).get_reauthentication_methods(request.user)
