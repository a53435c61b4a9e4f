"""Reading what claims rest on now, for any number of them in a few queries."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from django.db.models import Case, F, Q, TextField, Value, When
from django.db.models.functions import MD5, Least
from django.utils import timezone

from orgs.lineage import support
from orgs.lineage.support import Counted, Place, Statement
from orgs.lineage.witnesses import NOBODY
from orgs.models import Basis, Claim, Evidence, Root


def _changed(memory: str, digest: str) -> list[When]:
    is_edited = Q(**{f"{memory}__isnull": False}) & ~Q(**{digest: MD5(f"{memory}__text")})
    return [
        When(Q(**{f"{memory}__corrected_at__isnull": False}) | is_edited, Value("corrected")),
        When(Q(**{f"{memory}__hidden": "dismissed"}), Value("dismissed")),
    ]


def root_fall(prefix: str = "") -> Case:
    """Why a root no longer stands; null while it does."""
    unshared = Q(**{f"{prefix}is_shared": True, f"{prefix}share": None})
    return Case(
        When(Q(**{f"{prefix}fell__isnull": False}), F(f"{prefix}fell")),
        *_changed(f"{prefix}original", f"{prefix}original_digest"),
        When(unshared, Value("withdrawn")),
        output_field=TextField(),
    )


_FALL = Case(
    *_changed("memory", "memory_digest"),
    When(Q(is_shared=True, share=None), Value("withdrawn")),
    default=root_fall("root__"),
    output_field=TextField(),
)


@dataclass(frozen=True, slots=True)
class Ground:
    """A piece of evidence, as it stands."""

    evidence: Evidence
    statement: Statement
    fall: str | None
    valid_from: datetime | None
    valid_until: datetime | None

    @property
    def root(self) -> Root:
        return self.evidence.root


@dataclass(frozen=True, eq=False)
class Lineage:
    claim: Claim
    own: list[Ground]
    bases: list["Lineage"]

    @cached_property
    def grounds(self) -> list[Ground]:
        """All that stands beneath it."""
        if self.claim.retracted_at:
            return []
        found = [each for each in self.own if not each.fall]
        found += [g for base in self.bases if base.claim.held is not False for g in base.grounds]
        found = list({each.evidence.pk: each for each in found}.values())
        # Words of nobody on record may be any witness's, so they add nothing to one.
        return [each for each in found if each.root.witness != NOBODY] or found

    @cached_property
    def roots(self) -> list[Counted]:
        return support.count(each.statement for each in self.grounds)

    @property
    def support(self) -> float:
        return support.support(self.roots)

    @cached_property
    def validity(self) -> tuple[datetime, datetime | None]:
        """It holds for as long as any memory beneath it does."""
        dated = [each for each in self.grounds if each.valid_from]
        ends = [each.valid_until for each in dated]
        start = min((g.valid_from for g in dated if g.valid_from), default=self.claim.created_at)
        return start, max(filter(None, ends)) if ends and all(ends) else None

    @property
    def status(self) -> str:
        end = self.validity[1]
        if not self.grounds:
            return "retracted"
        if self.claim.held is not None:
            return "confirmed" if self.claim.held else "refuted"
        return "expired" if end and end <= timezone.now() else "standing"

    @property
    def stands(self) -> bool:
        return bool(self.claim.text) and self.status in ("standing", "confirmed")


def trace(claims: Iterable[Claim]) -> dict[int, Lineage]:
    """By primary key, for these claims and all beneath them."""
    rows = {claim.pk: claim for claim in claims}
    beneath = defaultdict(list)
    level = list(rows.values())
    while rolled := [claim.pk for claim in level if claim.made == Claim.Made.ROLLED_UP]:
        level = []
        for basis in Basis.objects.filter(claim__in=rolled).select_related("rests_on"):
            beneath[basis.claim_id].append(basis.rests_on_id)
            if basis.rests_on_id not in rows:
                level.append(rows.setdefault(basis.rests_on_id, basis.rests_on))
    own = _grounds(rows)
    traced: dict[int, Lineage] = {}
    for pk in sorted(rows):
        traced[pk] = Lineage(rows[pk], own[pk], [traced[base] for base in sorted(beneath[pk])])
    return traced


def _grounds(claim_pks: Iterable[int]) -> defaultdict[int, list[Ground]]:
    evidence = (
        Evidence.objects.filter(claim__in=list(claim_pks))
        .select_related("root__user", "root__department")
        .annotate(
            fall=_FALL,
            start=F("memory__valid_from"),
            end=Least("memory__valid_until", "root__original__valid_until"),
        )
    )
    grounds = defaultdict(list)
    parents: dict[int | None, int | None] = {}
    for each in evidence.order_by("root", "pk"):
        root = each.root
        parent = root.department.parent_id if root.department else root.parent_then
        place = Place(root.department_then, parents.setdefault(root.department_then, parent))
        said = Statement(root.pk, root.witness, place, frozenset(root.documents))
        grounds[each.claim_id].append(Ground(each, said, each.fall, each.start, each.end))
    return grounds
