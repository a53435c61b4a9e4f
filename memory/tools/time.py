from typing import Literal, Self

from pydantic import Field, model_validator

from core import limits
from core.arguments import Arguments, Id, Name, Time
from core.caller import Caller
from core.registry import Effect, Reply, tool
from memory import rendering
from memory.arguments import Filters, Query, Spaces
from memory.conflicts.listing import list_conflicts, present
from memory.conflicts.settling import resolve
from memory.reading.history import history_of_entity, history_of_memory
from memory.reading.listing import list_memories
from memory.reading.rows import iso
from memory.reading.scope import scope_of
from memory.recall.pipeline import recall
from memory.shapes import ConflictData, Conflicts, History, MemoryData, Snapshot


class HistoryArguments(Arguments):
    id: Id | None = None
    entity: Name | None = Field(None, description="A name, such as a person's or a place's.")
    collection: Name | None = None
    as_of: Time | None = Field(None, description="Leaves out what became true later.")
    known_at: Time | None = Field(None, description="Leaves out what was recorded later.")

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.id is None) == (self.entity is None):
            raise ValueError("Give either id or entity")
        return self


class AsOfArguments(Filters):
    query: Query | None = Field(None, description="Ranks by this question; else newest first.")
    limit: int = Field(20, ge=1, le=limits.HITS)
    cursor: Name | None = None

    @model_validator(mode="after")
    def _names_a_time(self) -> Self:
        if self.as_of is None and self.known_at is None:
            raise ValueError("Give as_of, known_at or both")
        return self


class ConflictsArguments(Arguments):
    status: Literal["open", "settled"] = Field(
        "open", description="Settled ones include automatic supersessions."
    )
    settled_by: list[Literal["rule", "model", "caller"]] | None = None
    id: Id | None = Field(None, description="Only those of this memory.")
    spaces: Spaces = None
    collection: Name | None = None
    as_of: Time | None = Field(None, description="Open ones whose facts both held then.")
    known_at: Time | None = Field(None, description="Going by what had been recorded by then.")
    limit: int = Field(50, ge=1, le=limits.PAGE_ITEMS)
    cursor: Name | None = None


class ResolveArguments(Arguments):
    id: Id = Field(description="The conflict's id, or that of a memory in it.")
    keep: Id = Field(description="'earlier', 'later', 'both', or the id of the memory to keep.")


@tool(title="Read history", capability="time")
def memory_history(caller: Caller, args: HistoryArguments) -> Reply[History]:
    """Every version of a memory, or of what is known about an entity, oldest first: when each
    held, when it was known, and why it ended."""
    scope = scope_of(caller, Filters(collection=args.collection, known_at=args.known_at))
    if args.as_of:
        scope = scope.where(f"{scope.column('valid_from')} <= %(until)s", until=args.as_of)
    if args.id:
        history = history_of_memory(scope.with_structures(), args.id)
    else:
        history = history_of_entity(scope, args.entity or "")
    lines = [rendering.version(each) for each in history["versions"]] or ["No history."]
    return Reply("\n".join(lines + ["There is more."] * history["truncated"]), history)


@tool(title="Look back", capability="time")
def memory_asof(caller: Caller, args: AsOfArguments) -> Reply[Snapshot]:
    """What was true at a time (`as_of`), going by what had been recorded by a time (`known_at`).
    Each defaults to now."""
    scope = scope_of(caller, args)
    items: list[MemoryData]
    if args.query:
        items, cursor = [*recall(scope, args.query, k=args.limit)["hits"]], None
    else:
        page = list_memories(
            scope, status="current", pinned=None, limit=args.limit, cursor=args.cursor
        )
        items, cursor = page["items"], page["next_cursor"]
    snapshot = Snapshot(
        as_of=iso(scope.as_of), known_at=iso(scope.now), items=items, next_cursor=cursor
    )
    heading = f"As of {snapshot['as_of']}, as known at {snapshot['known_at']}:"
    return Reply(f"{heading}\n{rendering.page(map(rendering.line, items), cursor)}", snapshot)


@tool(title="List conflicts", capability="time")
def memory_conflicts(caller: Caller, args: ConflictsArguments) -> Reply[Conflicts]:
    """Pairs of facts that may not both hold, newest first. Both stay current until
    memory_resolve settles them."""
    found = list_conflicts(
        caller,
        Filters(
            spaces=args.spaces, collection=args.collection, as_of=args.as_of, known_at=args.known_at
        ),
        status=args.status,
        settled_by=args.settled_by or (),
        uid=args.id,
        limit=args.limit,
        cursor=args.cursor,
    )
    lines = map(rendering.conflict, found["conflicts"])
    return Reply(rendering.page(lines, found["next_cursor"], empty="No conflicts."), found)


@tool(title="Settle a conflict", capability="time", effect=Effect.ADDS)
def memory_resolve(caller: Caller, args: ResolveArguments) -> Reply[ConflictData]:
    """Settle a conflict by keeping one fact or both. The other becomes history. A settlement can
    be changed: keeping both undoes an automatic supersession."""
    settled = resolve(caller=caller, uid=args.id, keep=args.keep)
    [conflict] = present(scope_of(caller), [settled])
    return Reply(rendering.conflict(conflict), conflict)
