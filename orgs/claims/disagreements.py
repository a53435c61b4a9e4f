"""Claims that cannot both hold. Neither side is ever merged into the other, or dropped."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone

from core.caller import Caller
from orgs.claims import access
from orgs.lineage.tracing import Lineage, trace
from orgs.models import Disagreement
from orgs.reach import Standing

_READ_AT_ONCE = 500


class Dispute(NamedTuple):
    row: Disagreement
    sides: tuple[Lineage, Lineage]


def visible(standing: Standing) -> QuerySet[Disagreement]:
    spaces = standing.space_ids
    return Disagreement.objects.filter(earlier__space__in=spaces, later__space__in=spaces)


def about(rows: QuerySet[Disagreement], claim_pks: Iterable[int]) -> QuerySet[Disagreement]:
    pks = list(claim_pks)
    return rows.filter(Q(earlier__in=pks) | Q(later__in=pks))


def still_open(rows: QuerySet[Disagreement]) -> list[Dispute]:
    """Newest first: those whose sides both stand, at some same time."""
    unclosed = rows.filter(closed_at=None).select_related("earlier", "later").order_by("-pk")
    found = list(unclosed[:_READ_AT_ONCE])
    traced = trace(side for row in found for side in (row.earlier, row.later))
    disputes = [Dispute(row, (traced[row.earlier_id], traced[row.later_id])) for row in found]
    return [each for each in disputes if _clash(*each.sides)]


def _clash(one: Lineage, other: Lineage) -> bool:
    start = max(one.validity[0], other.validity[0])
    ends = filter(None, (one.validity[1], other.validity[1]))
    return one.stands and other.stands and all(end > start for end in ends)


def disputed(rows: QuerySet[Disagreement], claim_pks: Iterable[int]) -> set[int]:
    return {side.claim.pk for each in still_open(about(rows, claim_pks)) for side in each.sides}


def close(*, caller: Caller, uid: str) -> None:
    """Say that both sides hold."""
    rows = access.with_id(Disagreement.objects.all(), uid)
    organisation = rows.values_list("earlier__organisation", flat=True).first()
    standing = access.standing_for(caller, organisation, "disagreement", uid)
    if not access.with_id(visible(standing), uid).exists():
        raise access.missing("disagreement", uid)
    standing.require_writer()
    rows.filter(closed_at=None).update(closed_at=timezone.now())
