from typing import Literal, Self

from pydantic import Field, model_validator

from core import limits
from core.arguments import Arguments, Id, Name, Time
from core.caller import Caller
from core.registry import Reply, tool
from memory import rendering
from memory.arguments import Boosts, Filters, Intent, Query
from memory.graph.diagnostics import diagnose
from memory.images.pictures import pictures_of_hits
from memory.labels import label_of, labelled
from memory.ranking.intents import boosts_for
from memory.reading.listing import list_memories
from memory.reading.lookup import get_by_id, get_by_key
from memory.reading.scope import scope_of
from memory.reading.stats import count_memories
from memory.recall.context import build_context
from memory.recall.structures import recall_with_structures
from memory.shapes import Context, Hit, Listing, MemoryData, Recalled, Stats
from memory.tree.reading import paths_of

_DIAGNOSIS = (
    "In a sample of {sampled}: redundancy {redundancy:.3f}, novelty {novelty:.2f}, "
    "entropy {entropy:.2f}, dimension {dimension}, pressure {pressure:.2f}."
)


class SearchArguments(Filters):
    query: Query = Field(description="A question or keywords, in any language.")
    min_relevance: float | None = Field(
        None,
        ge=0,
        le=1,
        description="Drops less relevant hits. 0 returns the nearest, however far.",
    )
    hops: int = Field(
        0,
        ge=0,
        le=limits.HOPS,
        description="Follow links from the best hits this far, for an answer in several parts.",
    )


class RecallArguments(SearchArguments):
    k: int = Field(8, ge=1, le=limits.HITS)
    rerank: bool = Field(False, description="Reorder with a cross-encoder; slower.")
    explain: bool = Field(False, description="Show each stage, and each score by part.")
    intent: Intent | None = Field(None, description="For coding: favours the kinds that suit it.")
    boosts: Boosts | None = Field(
        None, description='Added to scores by kind or type: {"lesson": 2}.'
    )
    topic: Id | None = Field(None, description="Keeps to this topic from memory_describe.")
    beam: int | None = Field(
        None, ge=1, le=limits.BEAM, description="Descend the topic tree, this many topics wide."
    )

    @model_validator(mode="after")
    def _names_topics_once(self) -> Self:
        if self.topic and self.topics:
            raise ValueError("Give topic or topics, not both")
        return self


class ContextArguments(SearchArguments):
    chars: int = Field(2000, ge=1, le=limits.CONTEXT_CHARS)


class GetArguments(Arguments):
    id: Id | None = None
    key: Name | None = None
    collection: Name | None = None
    as_of: Time | None = Field(None, description="Gives the version that held then.")
    known_at: Time | None = Field(None, description="Gives it as it had been recorded by then.")

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.id is None) == (self.key is None):
            raise ValueError("Give either id or key")
        return self


class StatsArguments(Filters):
    diagnostics: bool = Field(True, description="False gives only the counts, sooner.")


class ListArguments(Filters):
    status: Literal["current", "superseded", "expired", "dismissed", "archived", "all"] = "current"
    pinned: bool | None = None
    limit: int = Field(50, ge=1, le=limits.PAGE_ITEMS)
    cursor: str | None = Field(None, max_length=limits.NAME_CHARS)


@tool(title="Recall", capability="read", pictures=pictures_of_hits)
def memory_recall(caller: Caller, args: RecallArguments) -> Reply[Recalled]:
    """Find the memories that answer a question, best first. Name people and dates if you know
    them. Returns nothing when nothing stored is about it. A question about the past also finds
    what has been superseded, marked so."""
    filters = args.model_copy(update={"topics": [args.topic]}) if args.topic else args
    found = recall_with_structures(
        scope_of(caller, filters),
        args.query,
        k=args.k,
        min_relevance=args.min_relevance,
        rerank=args.rerank,
        explain=args.explain,
        hops=args.hops,
        used_in=caller.space.pk,
        beam=args.beam,
        boosts=boosts_for(args.intent, args.boosts or {}),
    )
    lines = [rendering.hit(hit) + _way_to(hit) for hit in found["hits"]]
    if args.beam:
        uids = [hit["id"] for hit in found["hits"]]
        paths = paths_of(caller, uids, collection=args.collection)
        found["path"] = []
        if best := next((hit for hit in found["hits"] if hit["id"] in paths), None):
            found["path"] = path = paths[best["id"]]
            way = rendering.one_line(" > ".join(step["label"] for step in path))
            lines.append(f"Path: {labelled(way, label_of(best))} (id {path[-1]['id']})")
    return Reply("\n".join([*(lines or [found["refusal"] or ""]), *found["warnings"]]), found)


@tool(title="Build context", capability="read")
def memory_context(caller: Caller, args: ContextArguments) -> Reply[Context]:
    """The sentences that best answer a question, dated and attributed, within a budget of
    characters: ready to put in a prompt."""
    scope = scope_of(caller, args)
    built = build_context(
        scope,
        args.query,
        chars=args.chars,
        min_relevance=args.min_relevance,
        hops=args.hops,
        used_in=caller.space.pk,
    )
    return Reply("\n".join([built["context"] or "Nothing relevant.", *built["warnings"]]), built)


@tool(title="Read a memory", capability="read")
def memory_get(caller: Caller, args: GetArguments) -> Reply[MemoryData]:
    """Read one memory in full, by id, or the current one under a key."""
    filters = Filters(collection=args.collection, as_of=args.as_of, known_at=args.known_at)
    if args.id is not None:
        memory = get_by_id(caller, args.id, filters)
    else:
        memory = get_by_key(caller, args.key or "", filters)
    return Reply(rendering.in_full(memory), memory)


@tool(title="List memories", capability="read")
def memory_list(caller: Caller, args: ListArguments) -> Reply[Listing]:
    """List memories, newest first. Pass `next_cursor` back as `cursor` for the next page."""
    page = list_memories(
        scope_of(caller, args),
        status=args.status,
        pinned=args.pinned,
        limit=args.limit,
        cursor=args.cursor,
    )
    return Reply(rendering.page(map(rendering.line, page["items"]), page["next_cursor"]), page)


@tool(title="Count memories", capability="read")
def memory_stats(caller: Caller, args: StatsArguments) -> Reply[Stats]:
    """Count memories by type, collection and status, and show the state of the index and how
    varied the memories are."""
    scope = scope_of(caller, args)
    stats = count_memories(scope)
    lines = [f"{rendering.counted(stats['memories'])}, {stats['pinned']} pinned."]
    for name in ("types", "collections", "statuses"):
        if counts := ", ".join(f"{label} {count}" for label, count in stats[name].items()):
            lines.append(f"{name.capitalize()}: {rendering.one_line(counts)}.")
    if args.diagnostics:
        stats["diagnostics"] = found = diagnose(scope)
        shown = found | {"dimension": found["dimension"] or "unknown"}
        lines += [_DIAGNOSIS.format_map(shown)] * (found["sampled"] > 1)
    if stats["unembedded"]:
        lines.append(f"Passages waiting to be embedded: {stats['unembedded']}.")
    return Reply("\n".join(lines), stats)


def _way_to(hit: Hit) -> str:
    return "\n  reached from {id} by {kind}".format_map(hit["via"]) if "via" in hit else ""
