"""Adding memories. A batch ends as the same adds would one by one, but is stored whole or not."""

from collections.abc import Sequence
from datetime import datetime

from core.caller import Caller
from core.errors import Conflict, FerneryError, InvalidArgument
from memory.access import writable_collection
from memory.arguments import NewMemory
from memory.conflicts.finding import Related, related_by_meaning, related_by_wording
from memory.conflicts.raising import raise_conflicts
from memory.files.given import attach_more, store_given
from memory.index.indexer import Indexer
from memory.models import Evidence, Memory, Status
from memory.reading.rows import iso
from memory.shapes import Added
from memory.writing import store, succession
from memory.writing.drafts import Draft, make_draft, values_for_new
from memory.writing.identity import external_key, fingerprint, normalise, text_key
from memory.writing.marking import check_mark
from memory.writing.outcome import Outcome, report
from memory.writing.repeats import absorb, absorb_into_history, find_in_history, overlaps
from memory.writing.session import Write, locate, open_write
from memory.writing.succession import Rival
from memory.writing.transcripts import already_stored
from memory.writing.updating import apply_update

_DISMISSED = "collection_id = %(collection)s AND dismissed_text = %(text)s"


def add_memories(
    *,
    caller: Caller,
    items: Sequence[NewMemory],
    own_times: Sequence[bool] | None = None,
    derived: bool = False,
) -> list[Added]:
    """With `own_times`, the items are a transcript, and it says which have a time of their own.

    In a transcript, the same words said again at another point are another message.
    """
    drafts = [make_draft(item) for item in items]
    for draft, has_own_time in zip(drafts, own_times or (), strict=False):
        draft.is_message, draft.has_own_time = True, has_own_time
    collections = [writable_collection(caller, item.collection) for item in items]
    for draft, files in zip(drafts, store_given(caller, items), strict=True):
        draft.files, draft.is_derived = files, derived
    indexer = Indexer(caller.space.pk)
    indexer.prepare(draft.wording for draft in drafts)
    outcomes = []
    with open_write(indexer, collections) as write:
        write.reserve(len(items))
        resent = already_stored(drafts, write.collections[collections[0]]) if own_times else {}
        for index, (item, draft, name) in enumerate(zip(items, drafts, collections, strict=True)):
            if index in resent:
                outcomes.append(Outcome(resent[index], "duplicate"))
                continue
            try:
                named = [_named_rival(caller, uid, name) for uid in set(item.supersedes or ())]
                outcomes.append(_add(write, draft, write.collections[name], named))
            except FerneryError as error:
                if len(items) > 1:
                    raise type(error)(f"Item {index}: {error} Nothing was stored.") from None
                raise
        write.flush()
        for outcome in outcomes:
            outcome.warnings += write.warnings + _timing_warnings(outcome.memory, write.now)
            # Meaning is a last resort, for a fact whose wording was related to no other.
            if outcome.status == "created" and not (outcome.superseded or outcome.memory.contested):
                _doubt_by_meaning(write, outcome.memory)
    return report(caller, outcomes)


def _named_rival(caller: Caller, uid: str, collection: str) -> int:
    pk, held_in = locate(caller, uid)
    if held_in != collection:
        raise InvalidArgument(
            f"The memory {uid} is in the collection {held_in!r}. "
            "A memory can supersede only those in its own collection."
        )
    return pk


def _add(write: Write, draft: Draft, collection_id: int, named: list[int]) -> Outcome:
    new = _new_memory(write, draft, collection_id)
    if new.impersonal:
        check_mark(new)
    known = store.find_current(new, "external_key")
    copy = None if known else store.find_copy(new)
    if copy and draft.is_message and not draft.has_own_time:
        new.fingerprint, copy = fingerprint(new, unique=True), None
    if new.evidence == Evidence.INFERRED and not (copy and not copy.hidden):
        for dismissed in store.load(_DISMISSED, collection=collection_id, text=text_key(new.text)):
            return Outcome(dismissed, "dismissed", redacted=draft.redacted)
    if known:
        outcome = _update_known(write, known, new, draft)
    elif not named and (past := find_in_history(new, copy)):
        absorb_into_history(write, past, new)
        outcome = Outcome(past, "duplicate")
    else:
        outcome = _store(write, new, copy, named)
    if draft.files and not known:
        attach_more(outcome.memory.pk, draft.files)
    for old in store.load_by_ids(named) if named else ():
        if old.pk != outcome.memory.pk and old not in outcome.superseded:
            outcome.superseded.append(_supersede_named(write, old, outcome.memory, new.valid_from))
    outcome.redacted = draft.redacted
    return outcome


def _update_known(write: Write, known: Memory, new: Memory, draft: Draft) -> Outcome:
    if new.evidence == Evidence.INFERRED:
        if normalise(new.text) == normalise(known.text):
            del draft.given["evidence"]
        elif known.evidence == Evidence.MANUAL:
            kept = "Not changed: an inference does not overwrite a correction."
            return Outcome(known, "duplicate", warnings=[kept])
    if known.stated_until and known.stated_until <= write.now:
        # Added again, it holds again, unless the caller says otherwise.
        draft.given.setdefault("stated_until", None)
    changed, superseded = apply_update(write, known, draft)
    return Outcome(known, "updated" if changed else "duplicate", superseded)


def _new_memory(write: Write, draft: Draft, collection_id: int) -> Memory:
    memory = write.new_memory(
        collection_id,
        derived=draft.is_derived,
        **values_for_new(draft, write.now),
    )
    memory.fingerprint = fingerprint(memory)
    memory.external_key = external_key(memory.source, memory.external_id)
    return memory


def _store(write: Write, new: Memory, copy: Memory | None, named: list[int]) -> Outcome:
    """Store a memory, or fold it into its copy."""
    if copy and copy.hidden:
        # Said outright, it is news again; what was dismissed stays dismissed.
        succession.supersede(write, Rival(copy, succession.SAID_AGAIN), new, new.valid_from)
        copy = None
    related = [each for each in related_by_wording(new) if each.other.pk not in named]
    rivals = [each for each in succession.rivals_by_key(new) if each.memory != copy]
    displaced = _take_key_from_copies(write, new, rivals, named)
    # What the caller names as replaced ends now, even if it began later than its replacement.
    for rival in [each for each in rivals if each.memory.pk in named]:
        if rival.memory.status == Status.CURRENT:
            rivals.remove(rival)
            succession.supersede(write, rival, copy or new, new.valid_from)
    rivals += [Rival(each.other, each.why, by_rule=True) for each in related if each.certain]

    if copy:
        between = succession.first_after(rivals, new.valid_from)
        if overlaps(copy, new) and not (between and between.memory.valid_from <= copy.valid_from):
            began = copy.valid_from
            absorb(write, copy, new)
            closed = (
                succession.close_earlier(write, copy, rivals) if copy.valid_from < began else []
            )
            return Outcome(copy, "duplicate", [rival.memory for rival in closed])
        # The same words for another stretch of time: each stretch is a memory of its own.
        rivals.append(Rival(copy, succession.SAID_AGAIN))
    superseded = succession.place(write, new, rivals)
    raise_conflicts(new, displaced + [each for each in related if not each.certain], write.now)
    return Outcome(new, "created", superseded)


def _take_key_from_copies(
    write: Write, new: Memory, rivals: list[Rival], named: list[int]
) -> list[Related]:
    """A copy with a later date must not end the receiver's own fact. It is a conflict instead."""
    displaced = []
    for rival in [each for each in rivals if each.memory.origin and each.memory.pk not in named]:
        if (given := rival.memory).valid_from > new.valid_from:
            rivals.remove(rival)
            if given.status == Status.CURRENT:
                unique = fingerprint(given, unique=True)
                write.revise(given, "key taken", key=None, fingerprint=unique)
                write.indexer.stage(given, indexed_in=given.collection_id)
                displaced.append(Related(given, succession.SAME_KEY, certain=False))
    return displaced


def _supersede_named(write: Write, old: Memory, memory: Memory, moment: datetime) -> Memory:
    if old.successor_id != memory.pk:
        if old.status != Status.CURRENT:
            raise Conflict(
                f"The memory {old.uid} has already been superseded. Supersede its current version."
            )
        if succession.leads_to(memory, old):
            raise Conflict(
                f"By its date this memory is itself replaced by {old.uid}, so it cannot "
                "supersede that. Give a later valid_from, or use memory_correct."
            )
        succession.supersede(write, Rival(old, succession.CALLER_SAID), memory, moment)
    return old


def _doubt_by_meaning(write: Write, memory: Memory) -> None:
    if memory.status == Status.CURRENT and (vectors := write.indexer.vectors_of(memory)):
        raise_conflicts(memory, related_by_meaning(memory, vectors), write.now)


def _timing_warnings(memory: Memory, now: datetime) -> list[str]:
    if memory.valid_from <= now:
        return []
    return [
        f"It holds from {iso(memory.valid_from)}, and is recalled only from then, or with as_of. "
        "A time with no zone is read as UTC."
    ]
