"""Requests to verify, and verifiers' answers that need a person's verdict."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from core import registry
from core.errors import FerneryError
from orgs.claims import verifying
from orgs.models import Verification
from orgs.pages.frame import org_page, render_in
from orgs.reach import Standing

_LISTED = 50


@org_page
def requests(request: HttpRequest, standing: Standing) -> HttpResponse:
    refused = None
    if request.method == "POST":
        try:
            messages.success(request, _act(request, standing))
            return redirect("org_verification", standing.organisation.uid)
        except FerneryError as error:
            refused = error
    mine, waiting = verifying.put_to(standing), Verification.State.WAITING
    context = {
        "waiting": verifying.request_data(standing, mine.filter(state=waiting)[:_LISTED]),
        "past": verifying.request_data(standing, mine.exclude(state=waiting)[:_LISTED]),
        "unsure": verifying.to_judge(standing)[:_LISTED],
        "refused": refused,
        "typed": request.POST,
    }
    status = refused.status if refused else 200
    return render_in(request, standing, "claims/verification.html", context, status=status)


def _act(request: HttpRequest, standing: Standing) -> str:
    given = {"id": request.POST.get("id")}
    if "retract" in request.POST:
        given["outcome"] = "retracted"
        return registry.call(standing.caller, "memory_claim_settle", given).text
    name = next((each for each in ("decline", "verdict") if each in request.POST), "answer")
    given[name] = request.POST.get(name, "")
    return registry.call(standing.caller, "memory_claim_verify", given).text
