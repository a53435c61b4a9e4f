from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from core import limits
from core.arguments import Arguments, Id, Name
from core.caller import Caller
from core.registry import Effect, Reply, tool
from memory import rendering
from memory.arguments import Filters, Query
from memory.graph import views, wording
from memory.graph.links import KINDS, Kind
from memory.graph.nesting import nest
from memory.graph.opening import explore, open_up
from memory.graph.shapes import Explored, Graph, Nested, Opened
from memory.reading.scope import scope_of
from memory.recall.pipeline import recall

_SEEDS_OF_A_QUERY = 3
EdgeKinds = Annotated[list[Kind], Field(min_length=1, max_length=len(KINDS))]


class NestArguments(Arguments):
    id: Id
    parent: Id | None = Field(description="The memory to put it in; null takes it out.")


class OpenArguments(Arguments):
    id: Id
    limit: int = Field(50, ge=1, le=limits.PAGE_ITEMS, description="For each kind of link.")


class ExploreArguments(Arguments):
    id: Id | None = None
    ids: Annotated[list[Id], Field(min_length=1, max_length=limits.GRAPH_SEEDS)] | None = None
    query: Query | None = Field(None, description="Starts from its best hits.")
    collection: Name | None = None
    k: int = Field(10, ge=1, le=limits.HITS)
    kinds: EdgeKinds | None = Field(None, description="The kinds of edge to follow; default all.")

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if sum(each is not None for each in (self.id, self.ids, self.query)) != 1:
            raise ValueError("Say where to start: one of id, ids or query")
        return self


class GraphArguments(Filters):
    view: Literal["overview", "neighbourhood", "path", "events"] = "overview"
    id: Id | None = Field(None, description="The middle of a neighbourhood, or a path's start.")
    to: Id | None = Field(None, description="A path's end.")
    depth: int = Field(1, ge=1, le=limits.HOPS, description="Of a neighbourhood.")
    edges: EdgeKinds | None = Field(None, description="The kinds of edge to follow; default all.")
    limit: int = Field(50, ge=1, le=limits.GRAPH_NODES, description="The most memories to give.")

    @model_validator(mode="after")
    def _fits_the_view(self) -> Self:
        needed = {"neighbourhood": ["id"], "path": ["id", "to"]}.get(self.view, [])
        if needed != [name for name in ("id", "to") if getattr(self, name)]:
            raise ValueError("neighbourhood takes id, path takes id and to, and the others neither")
        return self


@tool(title="Nest a memory", capability="structure", effect=Effect.ADDS)
def memory_nest(caller: Caller, args: NestArguments) -> Reply[Nested]:
    """Put one memory inside another of its collection, or take it out. It is inside at most one,
    and is still recalled as before."""
    nest(caller=caller, uid=args.id, parent_uid=args.parent)
    text = f"{args.id} is now inside {args.parent or 'no other memory'}."
    return Reply(text, Nested(id=args.id, parent=args.parent))


@tool(title="Open a memory", capability="structure")
def memory_open(caller: Caller, args: OpenArguments) -> Reply[Opened]:
    """A memory with those nested in it, its links by kind, its parents (the most similar earlier
    memories) and novelty, what it was derived from and what derives from it."""
    opened = open_up(caller, args.id, limit=args.limit)
    return Reply(wording.opened(opened), opened)


@tool(title="Explore around memories", capability="structure")
def memory_explore(caller: Caller, args: ExploreArguments) -> Reply[Explored]:
    """The memories best connected to some others, by personalised PageRank. It finds what is
    related by links, names or causes, though it shares no words with them."""
    scope = scope_of(caller, Filters(collection=args.collection))
    seeds = dict.fromkeys(args.ids or ([args.id] if args.id else []), 1.0)
    lines = []
    if args.query is not None:
        found = recall(scope, args.query, k=_SEEDS_OF_A_QUERY)
        if not found["hits"]:
            why = found["refusal"]
            return Reply(why or "", Explored(seeds=[], hits=[], truncated=False, why=why))
        seeds = {hit["id"]: 1 / place for place, hit in enumerate(found["hits"], 1)}
        lines = ["Starting from:", *map(rendering.hit, found["hits"]), "Connected:"]
    explored = explore(scope, seeds, k=args.k, kinds=args.kinds)
    return Reply("\n".join([*lines, wording.explored(explored)]), explored)


@tool(title="Read the graph", capability="structure")
def memory_graph(caller: Caller, args: GraphArguments) -> Reply[Graph]:
    """Memories and the edges between them: an overview of the newest, the neighbourhood of one,
    the shortest path between two, or events in order. `truncated` says it was cut short."""
    start, kinds, limit = args.id or "", args.edges, args.limit
    if args.view == "neighbourhood":
        graph = views.neighbourhood(
            caller, start, depth=args.depth, kinds=kinds, limit=limit, filters=args
        )
    elif args.view == "path":
        graph = views.path_between(caller, start, args.to or "", kinds=kinds, filters=args)
    elif args.view == "events":
        graph = views.events(caller, args, limit=limit)
    else:
        graph = views.overview(caller, args, kinds=kinds, limit=limit)
    return Reply(wording.graph(graph), graph)
