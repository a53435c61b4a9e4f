"""The inbox of facts that may not both hold, and what was decided about earlier ones."""

import re
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST
from django_htmx.http import retarget

from core.caller import Caller
from core.errors import Conflict
from core.pages import page, wants_fragment
from core.registry import call

CONFLICTS_A_PAGE = 25
CONFLICTS_OF_A_MEMORY = 10
CONFLICTS_AT_ONCE = 50
CHARS_COMPARED = 600

_WORD = re.compile(r"\w+(?:[:.,'-]\w+)*")
_JUDGES = {"automatic": ["rule", "model"], "settled": ["caller"]}
_KEPT = {
    "earlier": "Kept the earlier fact.",
    "later": "Kept the later fact.",
    "both": "Kept both facts.",
}


@page
def inbox(request: HttpRequest, caller: Caller, tab: str) -> HttpResponse:
    arguments: dict[str, Any] = {
        "limit": CONFLICTS_A_PAGE,
        "spaces": [caller.space.uid],  # Only these can be settled here.
        "cursor": request.GET.get("cursor") or None,
    }
    if tab != "open":
        arguments |= {"status": "settled", "settled_by": _JUDGES[tab]}
    listing = call(caller, "memory_conflicts", arguments).data
    context = {
        "tab": tab,
        "conflicts": [compared(each) for each in listing["conflicts"]],
        "next_cursor": listing["next_cursor"],
        "open": count_open(caller),
    }
    return render(request, "memory/conflicts.html", context)


@require_POST
@page
def settle(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    try:
        conflict = call(
            caller, "memory_resolve", {"id": uid, "keep": request.POST.get("keep")}
        ).data
    except Conflict as error:
        if not wants_fragment(request):
            raise
        notice = render(request, "parts/notice.html", {"tone": "error", "text": error.message})
        return retarget(notice, f"#refusal-{uid}")
    if wants_fragment(request):
        context = {"conflict": compared(conflict), "open": count_open(caller)}
        return render(request, "memory/parts/settled.html", context)
    messages.success(request, _KEPT[conflict["kept"]])
    back = request.POST.get("back", "")
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None)
    return redirect(back if is_ours else "conflicts")


def count_open(caller: Caller, uid: str | None = None) -> int:
    spaces = None if uid else [caller.space.uid]
    return call(caller, "memory_conflicts", {"id": uid, "spaces": spaces, "limit": 1}).data["total"]


def conflicts_of(caller: Caller, uid: str, status: str) -> list[dict[str, Any]]:
    arguments = {"id": uid, "status": status, "limit": CONFLICTS_OF_A_MEMORY}
    return [
        compared(each) for each in call(caller, "memory_conflicts", arguments).data["conflicts"]
    ]


def in_conflict(caller: Caller, uids: list[str]) -> set[str]:
    """Those of the memories that have an open conflict."""
    listing = call(caller, "memory_conflicts", {"limit": CONFLICTS_AT_ONCE}).data
    named = {each[side]["id"] for each in listing["conflicts"] for side in ("earlier", "later")}
    return {
        uid for uid in uids if uid in named or (listing["next_cursor"] and count_open(caller, uid))
    }


def is_automatic(conflict: dict[str, Any]) -> bool:
    return conflict["settled_by"] in _JUDGES["automatic"]


def compared(conflict: dict[str, Any]) -> dict[str, Any]:
    """The conflict with its two `sides`, each marking the words that the other lacks."""
    texts = {name: conflict[name]["text"] for name in ("earlier", "later")}
    shown = {name: text[:CHARS_COMPARED] for name, text in texts.items()}
    sides = [
        {
            "name": name,
            "memory": conflict[name],
            "text": shown[name] + ("…" if shown[name] != texts[name] else ""),
            "differences": _differences(shown[name], shown[other]),
            "lost": conflict["kept"] == other,
        }
        for name, other in (("earlier", "later"), ("later", "earlier"))
    ]
    return conflict | {"sides": sides}


def _differences(text: str, other: str) -> list[tuple[int, int]]:
    shared = {word.casefold() for word in _WORD.findall(other)}
    spans: list[tuple[int, int]] = []
    for word in _WORD.finditer(text):
        if word[0].casefold() not in shared:
            follows = spans and text[spans[-1][1] : word.start()].isspace()
            spans.append((spans.pop()[0] if follows else word.start(), word.end()))
    return spans
