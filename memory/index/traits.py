"""The columns of a memory that ranking reads in place of its text."""

from datetime import UTC, date, datetime, time

from memory.index.layout import ANALYSER, THREAD_SLOTS, first_slot
from memory.models import Memory
from memory.sql import fetch
from memory.text.dates import find_mentioned_period, has_time_expression
from memory.text.sentences import asking_share, is_addressed, split_passages
from memory.text.words import count_words

TRAITS = (
    "words",
    "passages",
    "names",
    "asking",
    "tells_time",
    "about_from",
    "about_until",
    "analyser",
)

_LAST_SLOT = "SELECT max(slot) FROM memory_memory WHERE slot >= %(first)s AND slot < %(end)s"


def midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


def set_traits(memory: Memory) -> None:
    memory.words = count_words(memory.text)
    memory.passages = len(split_passages(memory.text))
    memory.names = sum(not is_addressed(name, memory.text) for name in memory.entities)
    memory.asking = asking_share(memory.text)
    memory.tells_time = has_time_expression(memory.text)
    period = find_mentioned_period(memory.text, said=memory.at.date())
    memory.about_from = midnight(period.start) if period else None
    memory.about_until = midnight(period.end) if period else None
    memory.analyser = ANALYSER


def join_thread(memory: Memory) -> None:
    """Put a memory at the end of its thread. The collection must be locked."""
    memory.slot, memory.position = None, 0
    if memory.thread is not None:
        first = first_slot(memory.collection_id, memory.source, memory.thread)
        [(last,)] = fetch(_LAST_SLOT, {"first": first, "end": first + THREAD_SLOTS})
        memory.slot = first if last is None else last + 1
        memory.position = memory.slot - first
