"""Saying that a memory was wrong, or that it is not wanted."""

import copy

from core.caller import Caller
from core.errors import Conflict as LostRace
from core.ids import new_id
from memory.conflicts.settling import reconsider, reinstate, withdraw
from memory.files.attachments import attach, files_of
from memory.graph import nesting
from memory.index.indexer import Indexer, wording_of
from memory.models import Conflict, Evidence, Hidden, Memory, Status
from memory.writing import store
from memory.writing.drafts import Draft, values_for_update
from memory.writing.identity import fingerprint, text_key
from memory.writing.origins import inherit_origin
from memory.writing.outcome import Outcome
from memory.writing.repeats import absorb, overlaps
from memory.writing.session import Write, locate, open_memory
from memory.writing.succession import CORRECTED_TO_KNOWN, CORRECTION, share_lineage
from memory.writing.updating import require_current


def correct_memory(*, caller: Caller, uid: str, draft: Draft) -> Outcome:
    """The old text was never true: a new version takes over its interval and its other fields."""
    indexer = Indexer(caller.space.pk)
    found = store.load_by_ids([locate(caller, uid)[0]])
    indexer.prepare(wording_of(each)._replace(text=draft.given["text"]) for each in found)
    with open_memory(caller, uid, indexer=indexer) as (write, old):
        require_current(old, write.now, lapsed_too=False)
        if old.hidden:
            raise LostRace(f"The memory {old.uid} is {old.hidden}. Restore it first.")
        new = _next_version(write, old, draft)
        twin = store.find_copy(new) if new.fingerprint != old.fingerprint else None
        if twin and (
            twin.hidden or new.thread or new.status != Status.CURRENT or not overlaps(twin, new)
        ):
            # Neither a dismissed copy nor another message may swallow the correction.
            new.fingerprint, twin = fingerprint(new, unique=True), None
        successor = twin or new
        write.revise(
            old,
            "corrected",
            status=Status.SUPERSEDED.value,
            corrected_at=write.now,
            successor_id=successor.pk,
            succession=CORRECTED_TO_KNOWN if twin else CORRECTION,
        )
        if twin:
            share_lineage(old, twin)
            absorb(write, twin, new)
            write.revise(twin, "repeated", evidence=Evidence.MANUAL.value)
        else:
            write.create(new, in_place=True)
            inherit_origin(old, new)
        attach(successor.pk, files_of(old.pk))
        _hand_over(old, successor)
        reconsider(write, successor)
    return Outcome(successor, "created", [old], draft.redacted, write.warnings)


def dismiss_memory(*, caller: Caller, uid: str, restore: bool) -> None:
    with open_memory(caller, uid) as (write, memory):
        if not restore:
            hidden = {"hidden": Hidden.DISMISSED.value, "dismissed_text": text_key(memory.text)}
            write.revise(memory, "dismissed", **hidden)
            withdraw(write, memory)
        else:
            restored = write.revise(memory, "restored", hidden=None, dismissed_text=None)
            if restored and not memory.corrected_at and memory.valid_until != memory.valid_from:
                reinstate(write, memory)


def _next_version(write: Write, old: Memory, draft: Draft) -> Memory:
    new = copy.copy(old)
    new.pk, new.uid = write.next_id(), new_id()
    new.text, new.entities = (
        draft.given["text"],
        values_for_update(draft, old, write.now)["entities"],
    )
    new.evidence, new.evidence_count = Evidence.MANUAL.value, 1
    new.impersonal = False
    new.helpful, new.unhelpful, new.favour = 0, 0, None
    new.fingerprint = fingerprint(new)
    new.recorded_at = new.revised_at = write.now
    return new


def _hand_over(old: Memory, new: Memory) -> None:
    """What the old version had superseded, and what was settled about it, passes to the new one."""
    ended = Memory.objects.filter(successor_id=old.pk, corrected_at=None).exclude(pk=new.pk)
    ended.update(successor_id=new.pk)
    nesting.hand_over(old.pk, new.pk)
    for side, other in (("earlier_id", "later_id"), ("later_id", "earlier_id")):
        taken = Conflict.objects.filter(**{side: new.pk}).values(other)
        settled = Conflict.objects.filter(kept__isnull=False, **{side: old.pk})
        settled.exclude(**{other: new.pk}).exclude(**{f"{other}__in": taken}).update(
            **{side: new.pk}
        )
