from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from accounts import services
from accounts.models import ApiKey
from accounts.pages.recipes import connector_recipes, recipes
from accounts.public_url import server_url_for
from accounts.services import rotation
from core.caller import CAPABILITIES, EVERYDAY_CAPABILITIES, Caller
from core.pages import errors_on, page, submitted
from core.pages.fields import Line
from core.registry import all_tools

KEYS_A_PAGE = 50
KEYS_ON_DASHBOARD = 5
LIVES = [
    ("", "Never"),
    (7, "In 7 days"),
    (30, "In 30 days"),
    (90, "In 90 days"),
    (365, "In a year"),
]
OVERLAPS = [(0, "At once"), (1, "In an hour"), (24, "In a day"), (168, "In 7 days")]


def capability_choices() -> list[tuple[str, str]]:
    """Those that open something on this server."""
    offered = {tool.capability for tool in all_tools()} | EVERYDAY_CAPABILITIES | {"manage"}
    return [(name, meaning) for name, meaning in CAPABILITIES.items() if name in offered]


class KeyForm(forms.Form):
    name = Line(required=True, widget=forms.TextInput({"autocomplete": "off"}))
    collection = Line()
    days = forms.TypedChoiceField(choices=LIVES, coerce=int, required=False, empty_value=None)
    capabilities = forms.MultipleChoiceField(
        choices=capability_choices,
        initial=sorted(EVERYDAY_CAPABILITIES),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )


class RotationForm(forms.Form):
    overlap_hours = forms.TypedChoiceField(
        choices=OVERLAPS, coerce=int, initial=rotation.USUAL_OVERLAP_HOURS
    )


@page
def key_list(request: HttpRequest, caller: Caller) -> HttpResponse:
    keys = services.list_keys(caller).select_related("connection")
    url = server_url_for(request)
    context = {
        "keys": Paginator(keys, KEYS_A_PAGE).get_page(request.GET.get("page")),
        "capability_count": len(CAPABILITIES),
        "recipes": connector_recipes(url=url),
    }
    return render(request, "keys/list.html", context)


@page
def new_key(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = KeyForm(submitted(request))
    if form.is_valid():
        wanted = dict(form.cleaned_data)
        days = wanted.pop("days")
        expires_at = timezone.now() + timedelta(days=days) if days else None
        with errors_on(form):
            key, secret = services.create_key(caller=caller, expires_at=expires_at, **wanted)
            # Not a redirect: the secret would have to wait somewhere for the next request.
            return render(request, "keys/created.html", shown_once(request, key, secret))
    return render(request, "keys/new.html", {"form": form})


@page
def rotate_key(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    old = services.get_key(caller=caller, uid=uid)
    rotation.check_rotatable(old)
    form = RotationForm(submitted(request))
    if form.is_valid():
        key, secret = rotation.rotate_key(caller=caller, uid=uid, **form.cleaned_data)
        old.refresh_from_db()
        return render(request, "keys/created.html", shown_once(request, key, secret) | {"old": old})
    return render(request, "keys/rotate.html", {"form": form, "key": old})


@page
def revoke_key(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    if request.method != "POST":
        key = services.get_key(caller=caller, uid=uid)
        return render(request, "keys/revoke.html", {"key": key})
    key = services.revoke_key(caller=caller, uid=uid)
    messages.success(request, f"Revoked “{key.name}”.")
    return redirect("keys")


def keys_panel(caller: Caller) -> dict[str, Any]:
    live = (
        services.list_keys(caller).filter(revoked_at=None).exclude(expires_at__lte=timezone.now())
    )
    return {"keys": live.order_by(F("last_used_at").desc(nulls_last=True))[:KEYS_ON_DASHBOARD]}


def shown_once(request: HttpRequest, key: ApiKey, secret: str) -> dict[str, Any]:
    """What the page of a new key is given."""
    ways = recipes(url=server_url_for(request), secret=secret)
    return {"key": key, "secret": secret, "recipes": ways}
