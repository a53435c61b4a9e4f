"""Choosing the statements that count: no two with a mark in common, and worth the most.

A statement can bear several marks, so this is set packing, which a solver does exactly. Nearly
every claim is too plain to need it.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

_SOLVER_SECONDS = 2


class Option(NamedTuple):
    marks: frozenset[Hashable]
    worth: int
    bonuses: tuple[tuple[Hashable, int], ...]
    """Each is earned once, however many of the chosen have it."""


def choose(options: Sequence[Option]) -> list[int]:
    """Their positions. Of equally good choices, one that favours the earlier."""
    first: dict[Option, int] = {}
    uses = Counter(mark for each in options for mark in each.marks)
    for at, each in enumerate(options):
        contested = frozenset(mark for mark in each.marks if uses[mark] > 1)
        first.setdefault(each._replace(marks=contested or each.marks), at)
    distinct, positions = tuple(first), list(first.values())
    uses = Counter(mark for each in distinct for mark in each.marks)
    most = max(uses.values(), default=1)
    if most == 1:
        return positions
    if most == len(distinct):
        return [max(positions, key=lambda at: _alone(options[at]))]
    return [positions[at] for at in _solved(distinct)]


def _alone(option: Option) -> int:
    return option.worth + sum(worth for _, worth in option.bonuses)


@lru_cache(maxsize=512)
def _solved(options: tuple[Option, ...]) -> tuple[int, ...]:
    from scipy.optimize import LinearConstraint, milp  # Slow to import, and seldom needed.
    from scipy.sparse import lil_array

    bearers, earners = defaultdict(list), defaultdict(list)
    for at, each in enumerate(options):
        for mark in each.marks:
            bearers[mark].append(at)
        for bonus in each.bonuses:
            earners[bonus].append(at)
    # A column for each option, then for each bonus; a row for each bonus, then for each mark.
    size = len(options)
    rows = lil_array((len(earners) + len(bearers), size + len(earners)))
    for row, columns in enumerate(earners.values()):
        rows[row, columns], rows[row, size + row] = -1, 1
    for row, columns in enumerate(sorted(bearers.values()), len(earners)):
        rows[row, columns] = 1
    worths = np.array([each.worth for each in options] + [worth for _, worth in earners])
    lateness = np.pad(np.arange(size), (0, len(earners)))
    found = milp(
        lateness - worths * size**2,  # All lateness together is worth less than 1.
        constraints=LinearConstraint(rows, ub=[0] * len(earners) + [1] * len(bearers)),
        integrality=np.ones(len(worths)),
        bounds=(0, 1),
        options={"mip_rel_gap": 0, "time_limit": _SOLVER_SECONDS},
    )
    chosen = [] if found.x is None else np.flatnonzero(found.x[:size] > 0.5).tolist()
    # Only a solver that ran out of time leaves any to add.
    taken = {mark for at in chosen for mark in options[at].marks}
    for at, each in enumerate(options):
        if taken.isdisjoint(each.marks):
            chosen.append(at)
            taken |= each.marks
    return tuple(sorted(chosen))
