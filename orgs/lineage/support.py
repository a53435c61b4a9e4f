"""How much independent support some statements give. No Django; weights are in tenths.

Statements that share a person or a document are one root, which stands where its earliest
statement was made. The first root counts 1, and each other adds its weight against the closest
one already counted. Closeness is an ultrametric, so every order gives the same sum: that of a
minimum spanning tree.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

SAME_DEPARTMENT = 5
SAME_PARENT = 8
UNRELATED = 10


class Place(NamedTuple):
    department: int | None = None
    parent: int | None = None


class Statement(NamedTuple):
    number: int
    """Unique, and higher for a later one."""
    witness: str
    place: Place = Place()
    documents: frozenset[str] = frozenset()


class Counted(NamedTuple):
    """One root."""

    statements: tuple[Statement, ...]
    """The earliest first."""
    adds: int

    @property
    def place(self) -> Place:
        return self.statements[0].place


def weight(place: Place, counted: Iterable[Place]) -> int:
    """What a new root in this place adds to those already counted."""
    return min((_apart(place, other) for other in counted), default=UNRELATED)


def _apart(one: Place, other: Place) -> int:
    if one.department is not None and one.department == other.department:
        return SAME_DEPARTMENT
    return SAME_PARENT if one.parent is not None and one.parent == other.parent else UNRELATED


def count(statements: Iterable[Statement]) -> list[Counted]:
    """The roots, oldest first, each with what it adds."""
    roots: list[Counted] = []
    places: set[Place] = set()
    for group in _joined(sorted(set(statements), key=lambda each: each.number)):
        roots.append(Counted(tuple(group), weight(group[0].place, places)))
        places.add(group[0].place)
    return roots


def support(roots: Iterable[Counted]) -> float:
    return sum(root.adds for root in roots) / UNRELATED


def _joined(statements: Sequence[Statement]) -> Iterable[list[Statement]]:
    leaders = list(range(len(statements)))

    def leader(at: int) -> int:
        while leaders[at] != at:
            leaders[at] = leaders[leaders[at]]
            at = leaders[at]
        return at

    first_with: dict[tuple[str, str], int] = {}
    for at, each in enumerate(statements):
        for mark in [("person", each.witness), *(("document", key) for key in each.documents)]:
            leaders[leader(at)] = leader(first_with.setdefault(mark, at))
    groups = defaultdict(list)
    for at, each in enumerate(statements):
        groups[leader(at)].append(each)
    return groups.values()


def after_losing(places: Sequence[Place]) -> list[float]:
    """The least support that can be left after losing one root, two, and so on up to all."""
    families: dict[tuple[str, int], Counter[int | None]] = defaultdict(Counter)
    for at, (department, parent) in enumerate(places):
        alone = ("person", at) if department is None else ("department", department)
        families[alone if parent is None else ("parent", parent)][department] += 1
    least = [0]  # By how many roots are kept.
    for departments in families.values():
        # Within a family, the cheapest roots to keep fill its largest departments first.
        costs = [0]
        for _, size in departments.most_common():
            costs.append(costs[-1] + (SAME_PARENT if costs[1:] else UNRELATED))
            costs += [costs[-1] + SAME_DEPARTMENT * more for more in range(1, size)]
        merged = [UNRELATED * len(places)] * (len(least) + len(costs) - 1)
        for kept, before in enumerate(least):
            for more, cost in enumerate(costs):
                merged[kept + more] = min(merged[kept + more], before + cost)
        least = merged
    return [tenths / UNRELATED for tenths in reversed(least[:-1])]


def gains(roots: Sequence[Counted], people: Iterable[tuple[str, Place]]) -> dict[str, float]:
    """What each witness would add by confirming it. Those who would add nothing are left out."""
    heard = {each.witness for root in roots for each in root.statements}
    places = {root.place for root in roots}
    return {who: weight(place, places) / UNRELATED for who, place in people if who not in heard}
