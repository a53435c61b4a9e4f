"""One memory with all that it is joined to, and what lies around a few."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from core.caller import Caller
from memory import sql
from memory.graph.links import Kind, links_at, shown
from memory.graph.nodes import edge_data, nodes_by_pk, pk_of
from memory.graph.parents import parents_of
from memory.graph.shapes import Explored, Linked, NodeData, Opened, Reached
from memory.graph.walking import pagerank
from memory.reading.rows import memories_by_pk
from memory.reading.scope import Scope, scope_of

_WIDE = "The graph around these memories is large, so only its strongest part was walked."


def open_up(caller: Caller, uid: str, *, limit: int = 50) -> Opened:
    """`limit` is for each kind of edge."""
    scope = scope_of(caller).with_structures()
    with sql.snapshot():
        pk = pk_of(scope, uid)
        found = links_at(shown(scope), [pk], most=limit)
        # What a memory was written from is worth seeing even once it is archived.
        origins = links_at(scope, [pk], kinds=["derived"], most=limit)
        edges = [link for link in found.links if link.kind != "derived" or link.target == pk]
        edges += [link for link in origins.links if link.source == pk]
        nodes = nodes_by_pk(scope, (link.other(pk) for link in edges))
        parents, novelty = parents_of(scope, pk)
        memory = memories_by_pk(scope, [pk])[pk]
    links: dict[str, list[Linked]] = defaultdict(list)
    apart: dict[tuple[str, bool], list[NodeData]] = defaultdict(list)
    for link in edges:
        node, outgoing = nodes[link.other(pk)], link.source == pk
        if link.kind in ("nest", "derived"):
            apart[link.kind, outgoing].append(node)
        else:
            links[link.kind].append(Linked(**node, weight=round(link.weight, 4), outgoing=outgoing))
    cut = found.cut or origins.cut
    return Opened(
        memory=memory,
        inside=next(iter(apart["nest", True]), None),
        children=apart["nest", False],
        links=dict(links),
        parents=parents,
        novelty=novelty,
        derived_from=apart["derived", True],
        derivations=apart["derived", False],
        truncated=cut,
        why=f"Only {limit:,} links of each kind are shown. Raise limit." if cut else None,
    )


def explore(
    scope: Scope, seeds: Mapping[str, float], *, k: int, kinds: Sequence[Kind] | None = None
) -> Explored:
    """The memories that hold now and are best connected to the seeds, by personalised PageRank."""
    with sql.snapshot():
        starts = {pk_of(scope.unfiltered(), uid): weight for uid, weight in seeds.items()}
        ranked, cut = pagerank(scope.holding(), starts, kinds)
        ranked = ranked[:k]
        memories = memories_by_pk(scope, (each.pk for each in ranked))
        ends = nodes_by_pk(scope.unfiltered(), (pk for each in ranked for pk in each.via[:2]))
    hits = [
        Reached(**memories[pk], score=round(score, 6), via=edge_data(via, ends))
        for pk, score, via in ranked
    ]
    return Explored(seeds=list(seeds), hits=hits, truncated=cut, why=_WIDE if cut else None)
