"""A lineage as one reader may see it. A root is named only to readers of where it was given."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from django.db.models import Q

from orgs import directory, tree
from orgs.claims.access import UNKNOWN_HOLDER, Holder, readable
from orgs.claims.shapes import RootData, VerifierData
from orgs.lineage import support
from orgs.lineage.support import Place
from orgs.lineage.tracing import Ground, Lineage
from orgs.lineage.witnesses import DOCUMENT, witness_of
from orgs.models import Claim, Department, Role, Root
from orgs.reach import Standing

VERIFIERS_SHOWN = 3


def is_named(standing: Standing, ground: Ground) -> bool:
    root = ground.root
    is_known = root.user_id is not None and ground.fall != Root.Fall.WITHDRAWN
    return is_known and root.space_id in standing.space_ids


def _root_data(standing: Standing, grounds: list[Ground], adds: int, fell: str | None) -> RootData:
    named = [each.root for each in grounds if is_named(standing, each)]
    people = dict.fromkeys(root.user.email for root in named if root.user)
    place = grounds[0].root.department if is_named(standing, grounds[0]) else None
    return {
        "evidence": [each.evidence.uid for each in grounds],
        "who": ", ".join(people) or None,
        "department": place.name if place else None,
        "is_document": any(key.startswith(DOCUMENT) for root in named for key in root.documents),
        "adds": adds / support.UNRELATED,
        "fell": fell,
    }


def opened(standing: Standing, lineage: Lineage) -> Iterator[Lineage]:
    """The claim, and those beneath it that can be reached through claims the reader reads."""
    seen, waiting = {lineage.claim.pk}, [lineage]
    for each in waiting:
        yield each
        if each.claim.space_id in standing.space_ids:
            fresh = [base for base in each.bases if base.claim.pk not in seen]
            seen.update(base.claim.pk for base in fresh)
            waiting += fresh


def roots_for(standing: Standing, lineage: Lineage) -> list[RootData]:
    """Those that count, oldest first, and then the witnesses who have fallen."""
    by_root = defaultdict(list)
    for each in lineage.grounds:
        by_root[each.root.pk].append(each)
    standing_roots = [
        _root_data(
            standing, [g for s in root.statements for g in by_root[s.number]], root.adds, None
        )
        for root in lineage.roots
    ]
    heard = {each.root.witness for each in lineage.grounds}
    fallen = defaultdict(list)
    for each in (ground for claim in opened(standing, lineage) for ground in claim.own):
        if each.fall and each.root.witness not in heard:
            fallen[each.root.witness].append(each)
    return standing_roots + [_root_data(standing, g, 0, g[-1].fall) for g in fallen.values()]


def _where_found(standing: Standing, claim: Claim) -> tuple[set[int], bool]:
    """The reader's spaces that hold these words, and whether one gives them to whoever asks."""
    same = readable(standing).filter(Q(pk=claim.pk) | Q(text_key=claim.text_key))
    marked = Q(answerable=True) | Q(evidence__memory__shares__answerable=True)
    given_out = same.filter(marked, space__department__answering=Department.Answering.OPEN)
    return set(same.values_list("space", flat=True)), given_out.exists()


def best_verifiers(
    standing: Standing, lineage: Lineage, holders: Mapping[int, Holder], *, limit: int | None
) -> list[VerifierData]:
    """Who would add most, and of those, who cannot look the claim up.

    A root that the reader may not name is taken for a stranger in the department that holds it,
    or who is left off the list would give it away.
    """
    known = []
    for each in lineage.grounds:
        holder = holders.get(each.root.space_id or 0, UNKNOWN_HOLDER)
        if is_named(standing, each):
            known.append(each.statement)
        else:
            place = Place(holder.department, holder.parent)
            known.append(support.Statement(each.root.pk, f"root {each.root.pk}", place))
    members = directory.members(standing).filter(user__is_active=True).exclude(role=Role.VIEWER)
    people = {witness_of(each.user): each for each in members.exclude(pk=standing.membership.pk)}
    parents = {each.department: each.parent for each in holders.values() if each.department}
    seats = [
        (who, Place(m.department_id, parents.get(m.department_id or 0)))
        for who, m in people.items()
    ]
    spaces, is_given_out = _where_found(standing, lineage.claim)
    is_open = is_given_out or standing.organisation.space_id in spaces
    readers = {pk for space in spaces for pk in tree.above(parents, holders[space].department)}
    in_project = set(members.filter(projects__space__in=spaces))
    found = []
    for who, adds in support.gains(support.count(known), seats).items():
        member = people[who]
        reads = is_open or member.department_id in readers or member in in_project
        department = member.department.name if member.department else None
        found.append(
            VerifierData(
                member=member.user.email, department=department, adds=adds, is_blind=not reads
            )
        )
    return sorted(found, key=lambda each: (-each["adds"], not each["is_blind"]))[:limit]
