from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from agents_app.services.offers import received_offers
from core import registry
from core.caller import Caller
from core.errors import Conflict, Forbidden
from core.pages import page, url_in

OFFERS_A_PAGE = 25
ANSWERED_SHOWN = 10

_KEPT = {
    "created": "Accepted. “{recipient}” now has its own copy.",
    "duplicate": "Accepted. “{recipient}” already knew this.",
    "dismissed": "Accepted, but not stored: “{recipient}” had dismissed this.",
}


@page
def offer_list(request: HttpRequest, caller: Caller) -> HttpResponse:
    every = received_offers(caller)
    waiting = every.open().select_related("grant__grantee__space")
    shown = Paginator(waiting, OFFERS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "page": shown,
        "offers": [(o, url_in(o.sender.space.uid, "memory", o.memory.uid)) for o in shown],
        "answered": every.exclude(resolved_at=None).order_by("-resolved_at")[:ANSWERED_SHOWN],
    }
    return render(request, "agents/offers.html", context)


@page
@require_POST
def answer_offer(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    arguments = {"id": uid, "action": request.POST.get("action", "")}
    try:
        offer = registry.call(caller, "memory_offer_resolve", arguments).data
    except (Conflict, Forbidden) as error:
        messages.error(request, error.message)
    else:
        copy = offer["copy"]
        messages.success(request, _KEPT[copy["status"]].format_map(offer) if copy else "Declined.")
        if copy and copy["conflicts"]:
            messages.warning(request, "It may conflict with what the agent knew. Both are kept.")
    return redirect("offers")
