"""Walks over a bounded part of the graph: spreading, personalised PageRank and paths."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from memory.graph.links import Kind, Link, links_at
from memory.reading.scope import Scope

STRENGTHS: dict[Kind, float] = {
    "nest": 1.0,
    "wiki": 1.0,
    "cause": 1.0,
    "conflict": 0.8,
    "entity": 0.8,
    "similar": 0.8,
    "together": 0.6,
    "derived": 0.5,
    "time": 0.4,
    "duplicate": 0.2,
}
"""How much an edge of weight 1 carries: most where someone made the link on purpose."""
RESTART = 0.3
_ROUNDS = 40
_FRONTIER = 64
_PAGERANK_HOPS = 3
PATH_STEPS = 12
PATH_VISITS = 3000


class Spread(NamedTuple):
    strengths: dict[int, float]
    links: list[Link]
    cut: bool


class Ranked(NamedTuple):
    pk: int
    score: float
    via: Link


def carries(link: Link) -> float:
    return STRENGTHS[link.kind] * link.weight


def expand(scope: Scope, seeds: Mapping[int, float], hops: int) -> dict[int, float]:
    """The other memories in scope within `hops` edges, each weaker than the seed it came from."""
    reached = spread(scope, seeds, hops).strengths
    return {pk: strength for pk, strength in reached.items() if pk not in seeds}


def spread(
    scope: Scope,
    seeds: Mapping[int, float],
    hops: int,
    kinds: Iterable[Kind] | None = None,
    *,
    least: float = 0,
) -> Spread:
    """Each hop goes on from the strongest of the memories that have not been left yet.

    Edges that weigh under `least` are not followed.
    """
    strengths, left, cut = dict(seeds), set[int](), False
    links: dict[Link, None] = {}
    for _ in range(hops):
        waiting = sorted(strengths.keys() - left, key=lambda pk: (-strengths[pk], pk))
        frontier = {pk: strengths[pk] for pk in waiting[:_FRONTIER]}
        if not frontier:
            break
        found = links_at(scope, frontier, kinds=kinds)
        cut |= found.cut or len(waiting) > _FRONTIER
        left.update(frontier)
        followed = [link for link in found.links if link.weight >= least]
        links |= dict.fromkeys(followed)
        for pk, other, link in steps(followed, frontier):
            passed = frontier[pk] * (1 - RESTART) * carries(link)
            strengths[other] = max(strengths.get(other, 0), passed)
    return Spread(strengths, list(links), cut)


def steps(links: Iterable[Link], starts: Mapping[int, object]) -> Iterator[tuple[int, int, Link]]:
    """Each way in which an edge leaves one of `starts`: from, to, and the edge."""
    for link in links:
        for pk in (link.source, link.target):
            if pk in starts:
                yield pk, link.other(pk), link


def pagerank(
    scope: Scope, seeds: Mapping[int, float], kinds: Iterable[Kind] | None
) -> tuple[list[Ranked], bool]:
    """Where a walker who keeps returning to the seeds spends its time, and if the walk was cut."""
    reached, links, cut = spread(scope, seeds, _PAGERANK_HOPS, kinds)
    ways = list(steps(links, reached))
    if not ways:
        return [], cut
    places = {pk: place for place, pk in enumerate(reached)}
    starts, ends = np.array([(places[pk], places[other]) for pk, other, _ in ways]).T
    weights = np.array([carries(link) for *_, link in ways]) + 1e-12
    shares = weights / np.bincount(starts, weights)[starts]
    home = np.array([seeds.get(pk, 0) for pk in reached]) / sum(seeds.values())
    rank = home
    for _ in range(_ROUNDS):
        moved = (1 - RESTART) * np.bincount(ends, rank[starts] * shares, len(home))
        rank = moved + (1 - moved.sum()) * home
    via = {ways[way][1]: ways[way][2] for way in (rank[starts] * shares).argsort(kind="stable")}
    ranked = [Ranked(pk, float(rank[places[pk]]), via[pk]) for pk in via if pk not in seeds]
    return sorted(ranked, key=lambda each: (-each.score, each.pk)), cut


def shortest_path(
    scope: Scope, start: int, end: int, kinds: Iterable[Kind] | None
) -> tuple[list[Link] | None, bool]:
    """The fewest edges from one to the other, whichever way they point, and if the search was cut.

    It grows from both ends. Of paths as short, it takes the strongest.
    """
    sides: list[dict[int, list[Link]]] = [{start: []}, {end: []}]
    frontiers, cut = [dict(side) for side in sides], False
    for step in range(PATH_STEPS + 1):
        if met := sorted(sides[0].keys() & sides[1].keys()):
            paths = [sides[0][pk] + sides[1][pk][::-1] for pk in met]
            return max(paths, key=lambda path: (-len(path), _strength(path))), False
        if not all(frontiers):
            return None, cut
        if step == PATH_STEPS or sum(map(len, sides)) > PATH_VISITS:
            break
        turn = int(len(frontiers[1]) < len(frontiers[0]))
        found = links_at(scope, frontiers[turn], kinds=kinds)
        cut |= found.cut
        ways = defaultdict(list)
        for pk, other, link in steps(found.links, frontiers[turn]):
            if other not in sides[turn]:
                ways[other].append([*sides[turn][pk], link])
        frontiers[turn] = {pk: max(paths, key=_strength) for pk, paths in ways.items()}
        sides[turn] |= frontiers[turn]
    return None, True


def _strength(path: list[Link]) -> float:
    return float(np.prod([carries(link) for link in path]))
