"""The claims that a member reads, one claim with its lineage, and what can be done to one."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from core import limits, registry
from core.arguments import storable
from core.pages import errors_on, submitted, url_in
from orgs.claims import access, detail, making, presenting
from orgs.claims.pages.forms import ClaimForm, VerifyForm
from orgs.lineage import viewing
from orgs.lineage.drawing import draw
from orgs.lineage.witnesses import witness_of
from orgs.models import Claim
from orgs.pages.frame import org_page, render_in
from orgs.reach import Standing


def _find(standing: Standing, uid: str) -> Claim:
    found, claim = detail.find(standing.caller, uid)
    if found.organisation != standing.organisation:
        raise access.missing("claim", uid)
    return claim


@org_page
def claim_list(request: HttpRequest, standing: Standing) -> HttpResponse:
    names = ("query", "entity", "kind", "cursor")
    wanted = {name: storable(request.GET.get(name, ""))[: limits.CLAIM_CHARS] for name in names}
    claims, cursor = presenting.page_of_claims(standing, **wanted, limit=50)
    context = {"claims": claims, "cursor": cursor, "wanted": wanted, "kinds": Claim.Kind.choices}
    return render_in(request, standing, "claims/list.html", context)


@org_page
def bridges(request: HttpRequest, standing: Standing) -> HttpResponse:
    context = {"bridges": presenting.bridges(standing)}
    return render_in(request, standing, "claims/bridges.html", context)


@org_page
def disagreements(request: HttpRequest, standing: Standing) -> HttpResponse:
    context = {"disagreements": presenting.open_disagreements(standing)}
    return render_in(request, standing, "claims/disagreements.html", context)


@org_page
def new_claim(request: HttpRequest, standing: Standing) -> HttpResponse:
    standing.require_writer()
    org = standing.organisation.uid
    uids = storable(request.GET.getlist("rests_on"))
    if "roll_up" in request.GET and not uids:
        messages.warning(request, "Tick the claims to roll up first.")
        return redirect("org_claims", org)
    rows = access.readable(standing).filter(uid__in=uids).order_by("pk")
    bases = presenting.present(standing, rows[: limits.ROLLED_UP_CLAIMS])
    form = ClaimForm(submitted(request), standing, to=access.find_place(standing, None).uid)
    if form.is_valid():
        given = {name: value for name, value in form.cleaned_data.items() if value}
        given |= {"due_at": given["due_at"].isoformat()} if "due_at" in given else {}
        with errors_on(form):
            given |= {"rests_on": uids, "organisation": org}
            made = registry.call(standing.caller, "memory_claim", given)
            return redirect("org_claim", org, made.data["id"])
    return render_in(request, standing, "claims/new.html", {"form": form, "bases": bases})


@org_page
def claim(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    row, holders = _find(standing, uid), access.holders(standing)
    lineage = detail.lineage_of(row)
    able = viewing.best_verifiers(standing, lineage, holders, limit=None) if lineage.stands else []
    choices = [(each["member"], f"{each['member']} (+{each['adds']:g})") for each in able]
    form = VerifyForm(submitted(request), choices)
    if form.is_valid():
        with errors_on(form):
            given = form.cleaned_data | {"id": row.uid}
            registry.call(standing.caller, "memory_claim_verify", given)
            messages.success(request, f"Asked {given['verifier']}, who is not shown the claim.")
            return redirect("org_claim", standing.organisation.uid, row.uid)
    data, me = detail.describe(standing, lineage), witness_of(standing.membership.user)
    is_maker = row.made_by_id == standing.caller.user_id and not row.retracted_at
    context = {
        "claim": data,
        "row": row,
        "form": form,
        "drawing": draw(standing, lineage, data["roots"], holders),
        "root_count": len(lineage.roots),
        "memories": [url_in(row.space.uid, "memory", each) for each in data["memories"]],
        "may_retract": is_maker
        if row.made == Claim.Made.ROLLED_UP
        else any(each.root.witness == me for each in lineage.grounds),
    }
    return render_in(request, standing, "claims/show.html", context)


@org_page
def retract(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    row = _find(standing, uid)
    if request.method != "POST":
        return render_in(request, standing, "claims/retract.html", {"row": row})
    making.retract(caller=standing.caller, uid=row.uid)
    messages.success(request, "Retracted.")
    return redirect("org_claim", standing.organisation.uid, row.uid)


@require_POST
@org_page
def settle(request: HttpRequest, standing: Standing, uid: str) -> HttpResponse:
    org, outcome = standing.organisation.uid, request.POST.get("outcome")
    done = registry.call(standing.caller, "memory_claim_settle", {"id": uid, "outcome": outcome})
    if outcome == "both_hold":
        messages.success(request, "Closed. Both claims stand.")
        return redirect("org_disagreements", org)
    messages.success(request, done.text)
    return redirect("org_claim", org, uid)
