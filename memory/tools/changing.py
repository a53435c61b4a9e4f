from typing import Annotated, Self

from pydantic import Field, model_validator

from core import limits
from core.arguments import Arguments, Id, LongName, Name
from core.caller import Caller
from core.registry import Effect, Reply, tool
from memory import rendering
from memory.arguments import MemoryFields, Text
from memory.reading.lookup import get_by_id
from memory.shapes import Deleted, Feedback, MemoryData, UpdatedMemory
from memory.writing import deleting
from memory.writing.updating import pin_memory, record_feedback, update_memory


class UpdateArguments(MemoryFields):
    id: Id
    text: Text | None = None

    @model_validator(mode="after")
    def _keeps_a_text(self) -> Self:
        if self.text is None and "text" in self.model_fields_set:
            raise ValueError("text cannot be cleared. Use memory_delete to erase a memory")
        return self


class PinArguments(Arguments):
    id: Id
    pinned: bool = True


class FeedbackArguments(Arguments):
    id: Id
    helpful: bool = True


class DeleteArguments(Arguments):
    id: Id | None = None
    ids: Annotated[list[Id], Field(min_length=1, max_length=limits.BATCH_ITEMS)] | None = None
    collection: Name | None = Field(None, description="Alone, erases the whole collection.")
    source: LongName | None = Field(None, description="Erases all that came from it.")

    @model_validator(mode="after")
    def _says_what(self) -> Self:
        named = [name for name in ("id", "ids", "source") if getattr(self, name)]
        # An id that a program failed to fill in must not turn into "the whole collection".
        left_empty = not named and self.model_fields_set & {"id", "ids", "source"}
        if len(named) > 1 or left_empty or not (named or self.collection):
            raise ValueError("Say what to delete: one of id, ids, source, or collection alone")
        return self


@tool(title="Edit a memory", capability="write", effect=Effect.ADDS)
def memory_update(caller: Caller, args: UpdateArguments) -> Reply[UpdatedMemory]:
    """Edit a memory in place. It keeps its id, and the earlier state is kept as a revision.
    Omitted fields stay; null clears one."""
    redacted = update_memory(caller=caller, uid=args.id, fields=args)
    memory = UpdatedMemory(**get_by_id(caller, args.id), redacted=redacted)
    text = "\n".join(["Updated.", rendering.line(memory), *rendering.redaction(redacted)])
    return Reply(text, memory)


@tool(title="Pin a memory", capability="write", effect=Effect.ADDS)
def memory_pin(caller: Caller, args: PinArguments) -> Reply[MemoryData]:
    """Pin or unpin a memory. A pinned memory ranks a little higher."""
    pin_memory(caller=caller, uid=args.id, pinned=args.pinned)
    text = f"{'Pinned' if args.pinned else 'Unpinned'} {args.id}."
    return Reply(text, get_by_id(caller, args.id))


@tool(title="Rate a memory", capability="write", effect=Effect.ADDS, idempotent=False)
def memory_feedback(caller: Caller, args: FeedbackArguments) -> Reply[Feedback]:
    """Say whether a recalled memory helped. This moves its rank a little."""
    memory = record_feedback(caller=caller, uid=args.id, helpful=args.helpful)
    text = f"Noted: helpful {memory.helpful}, unhelpful {memory.unhelpful}."
    return Reply(text, Feedback(id=memory.uid, helpful=memory.helpful, unhelpful=memory.unhelpful))


@tool(title="Erase memories", capability="delete", effect=Effect.DESTROYS)
def memory_delete(caller: Caller, args: DeleteArguments) -> Reply[Deleted]:
    """Erase memories for good, with every version of them: by id, by source, or a whole
    collection. This cannot be undone."""
    if uids := args.ids or ([args.id] if args.id else None):
        count = deleting.delete_by_ids(caller=caller, uids=uids, collection=args.collection)
    elif args.source:
        count = deleting.delete_source(
            caller=caller, source=args.source, collection=args.collection
        )
    else:
        count = deleting.delete_named_collection(caller=caller, name=args.collection or "")
    return Reply(f"Erased {rendering.counted(count)}.", Deleted(deleted=count))
