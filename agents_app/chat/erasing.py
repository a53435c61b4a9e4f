"""Erasing a deleted memory from every conversation that it entered, whichever agent's.

A reply whose tools named the memory goes whole. So does a message that gave it. Tool results are
never sent again, so a later reply can know only those of its words that such a reply or message
held. It goes if it has one of them that the user's remaining messages do not.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence

from django.db import transaction

from agents_app.chat import journal
from agents_app.chat.wording import Wording
from agents_app.models import Conversation, Part, Turn
from core.arguments import storable
from memory.models import Memory, Revision

_IDS_A_QUERY = 5_000
_NOTICE = "This reply drew on a memory that has been deleted."


def erase_memories(pks: Sequence[int]) -> None:
    """Runs while the memories' texts can still be read."""
    memories = Memory.objects.filter(pk__in=pks)
    uids = list(memories.values_list("uid", flat=True))
    for conversation in _lock_those_naming(uids):
        named = conversation.turns.filter(mentions__overlap=uids).values_list("mentions", flat=True)
        rows = memories.filter(uid__in={uid for each in named for uid in each})
        texts: dict[str, list[str]] = defaultdict(list)
        for uid, title, text in rows.values_list("uid", "title", "text"):
            texts[uid] += [text, f"{title} {text}"] if title else [text]
        edits = Revision.objects.filter(memory__in=rows, fields__has_key="text")
        for uid, fields in edits.values_list("memory__uid", "fields"):
            texts[uid].append(fields["text"])
        _erase(conversation, {uid: [*map(Wording.of, each)] for uid, each in texts.items()})


def erase_remaining(_space: int, uids: Sequence[str]) -> None:
    """Decisions, and what a running turn read after `erase_memories` had looked."""
    for start in range(0, len(uids), _IDS_A_QUERY):
        erase_ids(uids[start : start + _IDS_A_QUERY])


def erase_ids(uids: Sequence[str]) -> None:
    """With no text to compare, all that the tools said in those turns stands for it."""
    if uids:
        with transaction.atomic():
            for conversation in _lock_those_naming(uids):
                _erase(conversation, dict.fromkeys(uids, ()))


def _lock_those_naming(uids: Sequence[str]) -> list[Conversation]:
    naming = Turn.objects.filter(mentions__overlap=list(uids)).values("conversation")
    return list(Conversation.objects.filter(pk__in=naming).order_by("pk").select_for_update())


def _erase(conversation: Conversation, gone: Mapping[str, Sequence[Wording]]) -> None:
    """`gone` has, for each id, every wording that it has had, as far as they are known."""
    turns = list(
        conversation.turns.order_by("number").select_for_update().prefetch_related("parts")
    )
    gone = {uid: gone[uid] for turn in turns for uid in turn.mentions if uid in gone}
    if not gone:
        return
    texts = [each for wordings in gone.values() for each in wordings]
    # An earlier erasure may have taken the only record of what a textless one said.
    is_blind = False
    carried, typed = Wording(), Wording()
    for turn in turns:
        message, reply = Wording.of(turn.message), _said(turn)
        used = gone.keys() & turn.mentions
        gave = not gone.keys().isdisjoint(turn.written) or _holds(message, texts)
        typed = typed if gave else typed | message
        repeats = is_blind or bool((carried - typed) & reply) or _holds(reply, texts)
        # A running turn has the earlier replies in its prompt.
        is_running = turn.status == Turn.Status.RUNNING
        if not (gave or used or repeats or is_running):
            continue
        is_lost = turn.code == "erased"
        secret = [each for uid in used for each in gone[uid] or [_called(turn)]]
        is_blind |= is_lost and not all(gone[uid] for uid in used)
        told = message | reply if gave else reply
        for wording in [*secret, *(each for each in texts if each.is_within(told))]:
            carried |= wording if is_lost else wording & told
        if is_running:
            journal.end(turn, Turn.Status.STOPPED, "erased", _NOTICE)
        turn.parts.update(state=Part.State.ERASED, text="", arguments="")
        turn.message = "" if gave else turn.message
        turn.mentions = [uid for uid in turn.mentions if uid not in gone]
        turn.code, turn.notice = "erased", _NOTICE
        turn.save(update_fields=["message", "mentions", "code", "notice"])
    journal.mark_stale(conversation)


def _holds(text: Wording, memories: Sequence[Wording]) -> bool:
    return any(memory.is_within(text) for memory in memories)


def _said(turn: Turn) -> Wording:
    """What the model wrote. Of what a tool answered, only an error can quote it."""
    parts = turn.parts.all()
    texts = [part.text for part in parts if part.code or not part.tool]
    return Wording.of(*texts, *(_values(part.arguments) for part in parts))


def _called(turn: Turn) -> Wording:
    calls = [part for part in turn.parts.all() if part.tool]
    return Wording.of(*(f"{_values(call.arguments)} {call.text}" for call in calls))


def _values(arguments: str) -> str:
    """Less the arguments' names, and with escapes such as `\\u00e9` read."""
    try:
        bare = json.loads(arguments, object_hook=lambda fields: [*fields.values()])
        return str(storable(json.dumps(bare, ensure_ascii=False).replace("\\n", " ")))
    except (RecursionError, ValueError):
        return arguments
