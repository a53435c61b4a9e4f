"""One claim in full, for a reader of its space."""

from core.caller import Caller
from core.errors import NotFound
from memory.models import Memory
from orgs.claims import access, disagreements, presenting, verifying
from orgs.claims.shapes import ClaimDetail
from orgs.lineage import support, viewing
from orgs.lineage.tracing import Lineage, trace
from orgs.models import Claim, Evidence
from orgs.reach import Standing


def find(caller: Caller, uid: str) -> tuple[Standing, Claim]:
    """By its id, or by a pointer to its evidence."""
    pointed = access.with_id(Evidence.objects.all(), uid).values_list("claim__uid", flat=True)
    try:
        return access.find_claim(caller, pointed.first() or uid)
    except NotFound:
        raise access.missing("claim", uid) from None


def lineage_of(claim: Claim) -> Lineage:
    return trace([claim])[claim.pk]


def describe(standing: Standing, lineage: Lineage) -> ClaimDetail:
    claim, holders = lineage.claim, access.holders(standing)
    rivals = disagreements.about(disagreements.visible(standing), [claim.pk])
    disputes = presenting.disagreement_data(rivals, holders)
    copies = Memory.objects.filter(
        pk__in=[each.evidence.memory_id for each in lineage.own if each.evidence.memory_id]
    )
    verifications = verifying.open_to(standing).filter(claim=claim)
    best = viewing.best_verifiers(standing, lineage, holders, limit=viewing.VERIFIERS_SHOWN)
    return {
        **presenting.claim_data(lineage, holders[claim.space_id], disputed=bool(disputes)),
        "roots": viewing.roots_for(standing, lineage),
        "could_lose": max(len(lineage.roots) - 1, 0),
        "after_losing": support.after_losing([root.place for root in lineage.roots]),
        "best_verifiers": best if lineage.stands else [],
        "rests_on": [b.claim.uid for b in lineage.bases if b.claim.space_id in standing.space_ids],
        "memories": list(copies.order_by("pk").values_list("uid", flat=True)),
        "verifications": [verifying.verification_data(each) for each in verifications],
        "disagreements": disputes,
    }
