"""How long the past is kept, and what the language model has been doing."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from core import llm
from core.caller import Caller
from core.pages import errors_on, page, submitted
from memory import retention
from memory.models import Rejection
from memory.pages.forms import RetentionForm
from memory.pages.upkeep import settings_form

DUE_SHOWN = 50
REJECTIONS_SHOWN = 20


@page
def settings(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = RetentionForm(submitted(request), initial=retention.get_policy(caller)._asdict())
    if form.is_valid():
        with errors_on(form):
            asks_first = form.shortens() and "confirmed" not in request.POST
            if lost := _save(caller, retention.Policy(**form.cleaned_data), asks_first=asks_first):
                context = {"form": form} | _listed(lost)
                return render(request, "memory/shorten.html", context)
            messages.success(request, "Saved.")
            return redirect("settings")
    context = {
        "form": form,
        "upkeep": settings_form(caller),
        **_listed(retention.due_for_purging(caller, limit=DUE_SHOWN)),
        "model": _model_activity(caller) if llm.is_configured() else None,
    }
    return render(request, "memory/settings.html", context)


def _listed(due: list[retention.Due]) -> dict[str, Any]:
    return {"due": due, "more": len(due) == DUE_SHOWN, "now": timezone.now()}


@transaction.atomic
def _save(caller: Caller, policy: retention.Policy, *, asks_first: bool) -> list[retention.Due]:
    """With `asks_first`, a policy that erases something at once is not kept: that is returned."""
    retention.set_policy(caller=caller, policy=policy)
    if not asks_first:
        return []
    now = timezone.now()
    overdue = [d for d in retention.due_for_purging(caller, limit=DUE_SHOWN) if d.purge_at <= now]
    # Behind a full list of spared ones there may be others that are not.
    if len(overdue) < DUE_SHOWN and all(due.spared for due in overdue):
        return []
    transaction.set_rollback(True)
    return overdue


def _model_activity(caller: Caller) -> dict[str, Any]:
    rejections = Rejection.objects.filter(collection__space_id=caller.space.pk)
    return {
        "usage": llm.usage_today(caller.space.pk),
        "rejections": rejections.order_by("-pk")[:REJECTIONS_SHOWN],
    }
