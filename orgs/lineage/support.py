"""How much independent support some statements give. No Django; weights are in tenths.

A root is a statement that shares no person and no document with another root. The first counts 1,
and each other adds its weight against the closest one already counted. Closeness is an
ultrametric, so every order gives the same sum: that of a minimum spanning tree.

The roots are the choice of statements that gives the most. Taking a statement away leaves fewer
choices, so it never raises support; and one person is at most one root, whatever they cite.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from orgs.lineage.independence import Option, choose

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
    """The one that counts, then those that repeat its person or its document."""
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
    ordered = sorted(set(statements), key=lambda each: each.number)
    groups = {at: [ordered[at]] for at in choose([_option(each) for each in ordered])}
    holder = {mark: at for at in groups for mark in _marks(ordered[at])}
    for at, each in enumerate(ordered):
        if at not in groups:
            groups[next(holder[mark] for mark in _marks(each) if mark in holder)].append(each)
    roots: list[Counted] = []
    places: set[Place] = set()
    for group in groups.values():
        roots.append(Counted(tuple(group), weight(group[0].place, places)))
        places.add(group[0].place)
    return roots


def _marks(statement: Statement) -> list[tuple[str, str]]:
    documents = (("document", key) for key in sorted(statement.documents))
    return [("person", statement.witness), *documents]


def _option(statement: Statement) -> Option:
    """The weights, as something for each root and more for a new department and a new parent."""
    department, parent = statement.place
    alone = ("person", statement.witness) if department is None else ("department", department)
    family = ("no parent", alone) if parent is None else ("parent", parent)
    bonuses = ((alone, SAME_PARENT - SAME_DEPARTMENT), (family, UNRELATED - SAME_PARENT))
    return Option(frozenset(_marks(statement)), SAME_DEPARTMENT, bonuses)


def support(roots: Iterable[Counted]) -> float:
    return sum(root.adds for root in roots) / UNRELATED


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
    """The least that each witness would add by confirming it. Those already heard are left out."""
    heard = {each.witness for root in roots for each in root.statements}
    places = {root.place for root in roots}
    return {who: weight(place, places) / UNRELATED for who, place in people if who not in heard}
