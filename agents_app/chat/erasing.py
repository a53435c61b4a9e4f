"""Erasing a deleted memory from every conversation that it entered, whichever agent's.

A reply whose tools named the memory goes whole. So does a message that gave it. A later reply
could know it only through those, and goes if it has one of the memory's words.
"""

from collections.abc import Mapping, Sequence

from django.db import transaction

from agents_app.chat import journal
from agents_app.models import Conversation, Part, Turn
from memory.models import Memory
from memory.text.terms import keywords
from memory.text.words import read_words

_IDS_A_QUERY = 5_000
_NOTICE = "This reply drew on a memory that has been deleted."


class _Wording:
    """A text's words, in any inflection."""

    def __init__(self, text: str) -> None:
        self._words = {keyword.terms for keyword in keywords(read_words(text).words)}
        self._terms = {term for terms in self._words for term in terms}

    def touches(self, other: "_Wording") -> bool:
        return not self._words or not self._terms.isdisjoint(other._terms)

    def is_within(self, other: "_Wording") -> bool:
        return bool(self._words) and all(other._terms.intersection(each) for each in self._words)


def erase_memories(pks: Sequence[int]) -> None:
    """Runs while the memories' texts can still be read."""
    memories = Memory.objects.filter(pk__in=pks)
    uids = list(memories.values_list("uid", flat=True))
    for conversation in _lock_those_naming(uids):
        named = conversation.turns.filter(mentions__overlap=uids).values_list("mentions", flat=True)
        rows = memories.filter(uid__in={uid for each in named for uid in each})
        texts = rows.values_list("uid", "title", "text")
        _erase(conversation, {uid: _Wording(f"{title or ''} {text}") for uid, title, text in texts})


def erase_remaining(_space: int, uids: Sequence[str]) -> None:
    """Decisions, and what a running turn read after `erase_memories` had looked."""
    for start in range(0, len(uids), _IDS_A_QUERY):
        erase_ids(uids[start : start + _IDS_A_QUERY])


def erase_ids(uids: Sequence[str]) -> None:
    """With no text to compare, every later reply goes too."""
    if uids:
        with transaction.atomic():
            for conversation in _lock_those_naming(uids):
                _erase(conversation, dict.fromkeys(uids, _Wording("")))


def _lock_those_naming(uids: Sequence[str]) -> list[Conversation]:
    naming = Turn.objects.filter(mentions__overlap=list(uids)).values("conversation")
    return list(Conversation.objects.filter(pk__in=naming).order_by("pk").select_for_update())


def _erase(conversation: Conversation, gone: Mapping[str, _Wording]) -> None:
    turns = list(
        conversation.turns.order_by("number").select_for_update().prefetch_related("parts")
    )
    gone = {uid: gone[uid] for turn in turns for uid in turn.mentions if uid in gone}
    if not gone:
        return
    entered: set[str] = set()
    for turn in turns:
        message = _Wording(turn.message)
        given = {uid for uid in gone if uid in turn.written or gone[uid].is_within(message)}
        used = gone.keys() & turn.mentions
        entered |= given | used
        # A running turn has the earlier replies in its prompt.
        is_running = turn.status == Turn.Status.RUNNING
        if is_running:
            journal.end(turn, Turn.Status.STOPPED, "erased", _NOTICE)
        if given or used or is_running or _repeats(turn, [gone[uid] for uid in entered]):
            turn.parts.update(state=Part.State.ERASED, text="", arguments="")
            turn.message = "" if given else turn.message
            turn.mentions = [uid for uid in turn.mentions if uid not in gone]
            turn.code, turn.notice = "erased", _NOTICE
            turn.save(update_fields=["message", "mentions", "code", "notice"])
    journal.mark_stale(conversation)


def _repeats(turn: Turn, memories: Sequence[_Wording]) -> bool:
    if not memories:
        return False
    # Of what a tool answered, only an error can quote the model.
    written = [
        f"{part.arguments} {'' if part.tool and not part.code else part.text}"
        for part in turn.parts.all()
    ]
    reply = _Wording(" ".join(written))
    return any(memory.touches(reply) for memory in memories)
