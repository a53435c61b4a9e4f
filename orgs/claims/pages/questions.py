"""Asking, the inbox, and one question from either side."""

from itertools import pairwise
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from core import registry
from core.arguments import storable
from core.errors import Conflict
from core.pages import errors_on, submitted
from orgs.claims import access, answers, asking
from orgs.claims.pages.forms import AskForm
from orgs.claims.shapes import AnswerData
from orgs.pages.frame import org_page, render_in
from orgs.reach import Standing


@org_page
def question_list(request: HttpRequest, standing: Standing) -> HttpResponse:
    org, form = standing.organisation.uid, AskForm(submitted(request), standing)
    if form.is_valid():
        given = {name: value for name, value in form.cleaned_data.items() if value != ""}
        with errors_on(form):
            asked = registry.call(
                standing.caller, "memory_ask_depts", given | {"organisation": org}
            )
            return redirect("org_question", org, asked.data["id"])
    context = {"form": form, "asked": answers.asked(standing), "inbox": answers.inbox(standing)}
    return render_in(request, standing, "claims/questions.html", context)


@org_page
def question(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    if not access.with_id(standing.organisation.questions.all(), uid).exists():
        raise access.missing("question", uid)
    context = registry.call(standing.caller, "memory_questions", {"id": uid}).data
    context["question"] = context.get("answer") or context["incoming"]
    if answer := context.get("answer"):
        context |= _laid_out(answer)
    shown = [*(answer or {}).get("claims", []), *context.get("incoming", {}).get("left", [])]
    read = access.readable(standing).filter(uid__in=[claim["id"] for claim in shown])
    context["linked"] = set(read.values_list("uid", flat=True))
    return render_in(request, standing, "claims/question.html", context)


def _laid_out(answer: AnswerData) -> dict[str, Any]:
    """Each claim once: in its chain, or else on its own."""
    loose = {claim["id"]: claim for claim in answer["claims"]}
    chains = []
    for chain in answer["chains"]:
        steps = [{**step, "claim": loose.pop(step["claim"])} for step in chain["steps"]]
        # The thread lasts for as long as each step follows from the one before it.
        breaks = (
            at for at, (a, b) in enumerate(pairwise(chain["steps"]), 1) if b["after"] != a["claim"]
        )
        end = next(breaks, len(steps))
        chains.append({**chain, "thread": steps[:end], "asides": steps[end:]})
    return {"chains": chains, "loose": list(loose.values())}


@require_POST
@org_page
def reply(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    approve, shown = (storable(request.POST.getlist(name)) for name in ("approve", "shown"))
    is_declined = "decline" in request.POST
    try:
        asking.reply(
            caller=standing.caller, uid=uid, approve=None if is_declined else approve, shown=shown
        )
    except Conflict as error:
        messages.error(request, error.message)
    else:
        sent = "Approved, and sent." if approve else "Replied. Nothing has left."
        messages.success(request, "Declined. Nothing more will leave." if is_declined else sent)
    return redirect("org_question", standing.organisation.uid, uid)
