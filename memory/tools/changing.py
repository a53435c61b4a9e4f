from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from core import limits
from core.arguments import Arguments, Id, LongName, Name
from core.caller import Caller
from core.registry import Effect, Reply, tool
from memory import rendering
from memory.arguments import MemoryFields, NewMemory, Text
from memory.decisions.changing import dismiss_decision
from memory.reading.lookup import get_by_id
from memory.shapes import Added, Deleted, Dismissed, Feedback, MemoryData, UpdatedMemory
from memory.writing import deleting
from memory.writing.correcting import correct_memory, dismiss_memory
from memory.writing.drafts import make_draft
from memory.writing.outcome import report
from memory.writing.updating import pin_memory, record_feedback, update_memory


class UpdateArguments(MemoryFields):
    id: Id
    text: Text | None = None

    @model_validator(mode="after")
    def _keeps_a_text(self) -> Self:
        if self.text is None and "text" in self.model_fields_set:
            raise ValueError("text cannot be cleared. Use memory_delete to erase a memory")
        return self


class CorrectArguments(Arguments):
    id: Id
    text: Text
    redact: bool = True


class DismissArguments(Arguments):
    id: Id
    restore: bool = False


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
    Omitted fields stay; null clears one. `attachments` replaces the list: name by id those to
    keep, for the others are erased."""
    redacted = update_memory(caller=caller, uid=args.id, fields=args)
    memory = UpdatedMemory(**get_by_id(caller, args.id), redacted=redacted)
    text = "\n".join(["Updated.", rendering.line(memory), *rendering.redaction(redacted)])
    return Reply(text, memory)


@tool(title="Correct a memory", capability="write", effect=Effect.ADDS, idempotent=False)
def memory_correct(caller: Caller, args: CorrectArguments) -> Reply[Added]:
    """Replace a text that was never true. The new version keeps the other fields and the time it
    holds for. If the old text was true until something changed, use memory_add instead."""
    draft = make_draft(NewMemory(text=args.text, redact=args.redact))
    [result] = report(caller, [correct_memory(caller=caller, uid=args.id, draft=draft)])
    return Reply(rendering.added(result), result)


@tool(title="Dismiss a memory", capability="write", effect=Effect.ADDS)
def memory_dismiss(caller: Caller, args: DismissArguments) -> Reply[Dismissed]:
    """Keep a memory or a decision out of all results, and stop it from being inferred again.
    Nothing is erased: `restore` brings it back."""
    dismissed: Any = dismiss_decision(caller, args.id, args.restore)
    if dismissed is None:
        dismiss_memory(caller=caller, uid=args.id, restore=args.restore)
        dismissed = get_by_id(caller, args.id)
    return Reply(f"{'Restored' if args.restore else 'Dismissed'} {args.id}.", dismissed)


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
    """Erase memories or decisions for good, by id, by source, or a whole collection. A memory's
    earlier versions and its corrections go with it. This cannot be undone."""
    if uids := args.ids or ([args.id] if args.id else None):
        count = deleting.delete_by_ids(caller=caller, uids=uids, collection=args.collection)
    elif args.source:
        count = deleting.delete_source(
            caller=caller, source=args.source, collection=args.collection
        )
    else:
        count = deleting.delete_named_collection(caller=caller, name=args.collection or "")
    return Reply(f"Erased {rendering.counted(count)}.", Deleted(deleted=count))
