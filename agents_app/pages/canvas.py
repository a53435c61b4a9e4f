"""The canvas. Its script posts changes here, and is answered with the board as it then stands."""

import json
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_POST

from agents_app.services.grants import create_grant, revoke_grant
from agents_app.wire import reading
from agents_app.wire.board import board_of, place_agents
from core.caller import Caller
from core.errors import FerneryError, InvalidArgument
from core.pages import page

LIVES = [
    ("", "Never"),
    (1, "In an hour"),
    (24, "In a day"),
    (168, "In 7 days"),
    (720, "In 30 days"),
]


class LifeForm(forms.Form):
    hours = forms.TypedChoiceField(choices=LIVES, coerce=int, required=False, empty_value=None)


@page
def canvas(request: HttpRequest, caller: Caller) -> HttpResponse:
    _, events = reading.latest(caller, known=frozenset())
    start = {"board": board_of(caller), "events": events, "most": reading.LIVE_EVENTS}
    return render(request, "wire/canvas.html", {"start": start, "lives": LIVES})


def _change(act: Callable[..., None]) -> Callable[..., HttpResponse]:
    @require_POST
    @page
    @wraps(act)
    def view(request: HttpRequest, caller: Caller, **arguments: Any) -> HttpResponse:
        try:
            act(request, caller, **arguments)
        except FerneryError as error:
            return JsonResponse({"error": error.message}, status=error.status)
        return JsonResponse(board_of(caller))

    return view


@_change
def grant(request: HttpRequest, caller: Caller) -> None:
    life = LifeForm(request.POST)
    if not life.is_valid():
        raise InvalidArgument("Choose one of the expiries offered.")
    hours = life.cleaned_data["hours"]
    create_grant(
        caller=caller,
        owner=request.POST.get("owner", ""),
        grantee=request.POST.get("grantee", ""),
        permission=request.POST.get("permission", ""),
        collection=request.POST.get("collection", "").strip() or None,
        expires_at=timezone.now() + timedelta(hours=hours) if hours else None,
    )


@_change
def revoke(request: HttpRequest, caller: Caller) -> None:
    revoke_grant(caller=caller, uid=request.POST.get("grant", ""))


@_change
def place(request: HttpRequest, caller: Caller) -> None:
    try:
        places = json.loads(request.POST.get("places", ""))
    except (ValueError, RecursionError):
        raise InvalidArgument("places: must be a JSON object.") from None
    place_agents(caller=caller, given={"places": places})
