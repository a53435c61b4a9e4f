"""Bounded reads of the graph. Each says when it was cut short."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from core.caller import Caller
from memory import sql
from memory.arguments import Filters
from memory.graph.links import PER_KIND, Kind, Link, links_at, shown
from memory.graph.nodes import edge_data, nodes_by_pk, pk_of
from memory.graph.shapes import Graph
from memory.graph.walking import PATH_STEPS, PATH_VISITS, carries, shortest_path, steps
from memory.reading.scope import Scope, scope_of

NODES = 200
Kinds = Sequence[Kind] | None

_CROWDED = f"Some memories have more than {PER_KIND} edges of one kind, and the rest are left out."
_NEWEST = """
SELECT m.id, m.collection_id FROM unnest(%(spaces)s::int8[]) AS space(id), LATERAL (
    SELECT m.id, m.at, m.collection_id FROM memory_memory m WHERE m.space_id = space.id AND {scope}
    ORDER BY m.at DESC, m.id DESC LIMIT %(most)s
) AS m ORDER BY m.at DESC, m.id DESC LIMIT %(most)s
"""


def overview(
    caller: Caller, filters: Filters | None = None, *, kinds: Kinds = None, limit: int = NODES
) -> Graph:
    """The newest memories, and the edges among them."""
    scope = shown(scope_of(caller, filters))
    with sql.snapshot():
        newest, why = _newest(scope, limit, "memories")
        found = links_at(scope, newest, kinds=kinds)
        return _graph(scope, newest, found.links, why or _CROWDED * found.cut)


def events(caller: Caller, filters: Filters | None = None, *, limit: int = NODES) -> Graph:
    """The latest events, oldest first, joined by their order in time and by their causes."""
    scope = shown(scope_of(caller, filters)).where("m.type = 'episodic'")
    with sql.snapshot():
        newest, why = _newest(scope, limit, "events")
        in_order = list(newest)[::-1]
        links = [
            Link(earlier, later, "time", 1)
            for earlier, later in pairwise(sorted(in_order, key=newest.__getitem__))
            if newest[earlier] == newest[later]
        ]
        causes = links_at(scope, in_order, kinds=["cause"])
        return _graph(scope, in_order, links + causes.links, why or _CROWDED * causes.cut)


def neighbourhood(
    caller: Caller,
    uid: str,
    *,
    depth: int = 1,
    kinds: Kinds = None,
    limit: int = NODES,
    filters: Filters | None = None,
) -> Graph:
    """A memory, then those within `depth` edges of it: the nearest and strongest first."""
    scope = scope_of(caller, filters).with_structures()
    with sql.snapshot():
        frontier = {pk_of(scope.unfiltered(), uid): 1.0}
        reached, links, why = dict(frontier), [], ""
        for step in range(depth + 1):
            found = links_at(shown(scope), frontier, kinds=kinds)
            links += found.links
            if step == depth:
                break
            beyond: dict[int, float] = {}
            for pk, other, link in steps(found.links, frontier):
                if other not in reached:
                    beyond[other] = max(beyond.get(other, 0), frontier[pk] * carries(link))
            strongest = sorted(beyond, key=lambda pk: (-beyond[pk], pk))[: limit - len(reached)]
            if len(strongest) < len(beyond):
                why = f"Only the nearest {limit:,} memories are shown. Raise limit, or lower depth."
            why = why or _CROWDED * found.cut
            frontier = {pk: beyond[pk] for pk in strongest}
            reached |= frontier
        return _graph(scope, reached, links, why)


def path_between(
    caller: Caller, a: str, b: str, *, kinds: Kinds = None, filters: Filters | None = None
) -> Graph:
    """The memories and edges of a shortest path, in order from `a`. Empty if none was found."""
    scope = scope_of(caller, filters)
    with sql.snapshot():
        start, end = pk_of(scope.unfiltered(), a), pk_of(scope.unfiltered(), b)
        path, cut = shortest_path(shown(scope), start, end, kinds)
        if path is not None:
            pks = accumulate(path, lambda pk, link: link.other(pk), initial=start)
            return _graph(scope, pks, path, "")
    why = "No path joins the two memories."
    if cut:
        why = f"No path was found within {PATH_STEPS} edges and {PATH_VISITS:,} memories."
    return Graph(nodes=[], edges=[], truncated=cut, why=why)


def _newest(scope: Scope, limit: int, noun: str) -> tuple[dict[int, int], str]:
    """Memories with their collections, and what to say if there are more."""
    with sql.free_plans():
        rows = sql.fetch(_NEWEST.format(scope=scope.sql), scope.params | {"most": limit + 1})
    why = f"Only the newest {limit:,} {noun} are shown. Narrow the filters, or raise limit."
    return dict(rows[:limit]), why * (len(rows) > limit)


def _graph(scope: Scope, pks: Iterable[int], links: list[Link], why: str) -> Graph:
    nodes = nodes_by_pk(scope.unfiltered(), pks)
    among = (link for link in dict.fromkeys(links) if link.source in nodes and link.target in nodes)
    edges = [edge_data(link, nodes) for link in among]
    return Graph(nodes=list(nodes.values()), edges=edges, truncated=bool(why), why=why or None)
