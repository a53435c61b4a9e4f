"""Claims as data, for someone who reads their spaces."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime

from django.db.models import QuerySet

from orgs.claims import access, chaining, disagreements, entities, wording
from orgs.claims.access import Holder
from orgs.claims.shapes import BridgeData, ClaimData, DisagreementData
from orgs.lineage.tracing import Lineage, trace
from orgs.models import Claim, Disagreement
from orgs.reach import Standing

ERASED = "(Its words were erased with a memory that they were drawn from.)"
_BRIDGED_CLAIMS = 2_000
_BRIDGES = 100
_AUTHORITY = {
    "shared": "those who shared it",
    "stated": "the person who stated it",
    "rolled_up": "the person who rolled it up",
    "answered": "the verifier who gave it",
}


def _iso(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None


def claim_data(lineage: Lineage, holder: Holder, *, disputed: bool) -> ClaimData:
    claim, (start, end) = lineage.claim, lineage.validity
    pointers = {each.root.pk: each.evidence.uid for each in reversed(lineage.grounds)}
    return {
        "id": claim.uid,
        "text": claim.text or ERASED,
        "kind": claim.kind,
        "owner": holder.name,
        "scope": holder.kind,
        "valid_from": start.isoformat(),
        "valid_until": _iso(end),
        "due_at": _iso(claim.due_at),
        "authorised_by": _AUTHORITY[claim.made],
        "evidence": [pointers[root.statements[0].number] for root in lineage.roots],
        "support": lineage.support,
        "status": lineage.status,
        "disputed": disputed,
    }


def present(standing: Standing, claims: Iterable[Claim]) -> list[ClaimData]:
    rows = list(claims)
    traced, holders = trace(rows), access.holders(standing)
    disputed = disagreements.disputed(disagreements.visible(standing), (row.pk for row in rows))
    return [
        claim_data(traced[row.pk], holders[row.space_id], disputed=row.pk in disputed)
        for row in rows
    ]


def page_of_claims(
    standing: Standing,
    *,
    query: str | None = None,
    entity: str | None = None,
    kind: str | None = None,
    cursor: str | None = None,
    limit: int = 50,
) -> tuple[list[ClaimData], str | None]:
    """Newest first, and the cursor of the next page."""
    rows = everything = access.readable(standing)
    if query:
        rows = rows.filter(terms__contains=wording.terms_of(query))
    if entity:
        rows = rows.filter(entity_keys__contains=[entities.term(entity)])
    if kind:
        rows = rows.filter(kind=kind)
    if cursor:
        last = access.with_id(everything, cursor).first()
        if last is None:
            raise access.missing("cursor", cursor)
        rows = rows.filter(pk__lt=last.pk)
    found = list(rows.order_by("-pk")[: limit + 1])
    return present(standing, found[:limit]), found[limit - 1].uid if found[limit:] else None


def disagreement_data(
    rows: QuerySet[Disagreement], holders: Mapping[int, Holder]
) -> list[DisagreementData]:
    return [
        {
            "id": row.uid,
            "why": row.why,
            "sides": [claim_data(s, holders[s.claim.space_id], disputed=True) for s in sides],
        }
        for row, sides in disagreements.still_open(rows)
    ]


def open_disagreements(standing: Standing) -> list[DisagreementData]:
    return disagreement_data(disagreements.visible(standing), access.holders(standing))


def bridges(standing: Standing) -> list[BridgeData]:
    """Entities that the newest claims of several holders name. A copy elsewhere is no bridge."""
    rows = access.readable(standing).exclude(entities=[]).exclude(made=Claim.Made.ROLLED_UP)
    claims = list(rows.order_by("-pk")[:_BRIDGED_CLAIMS])[::-1]
    traced, holders = trace(claims), access.holders(standing)
    first = {each.text_key: each for each in reversed(claims) if traced[each.pk].stands}.values()
    pieces = [
        chaining.Piece(each.uid, str(each.space_id), frozenset(map(entities.key, each.entities)))
        for each in first
    ]
    written = {entities.key(name): name for each in first for name in each.entities}
    counts = Counter(entity for piece in pieces for entity in piece.entities)
    return [
        {
            "entity": written[entity],
            "owners": sorted(holders[int(space)].name for space in spaces),
            "claims": counts[entity],
        }
        for entity, spaces in list(chaining.bridges(pieces).items())[:_BRIDGES]
    ]
