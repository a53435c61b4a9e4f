"""Timed words or lines, joined into records that a player can start from."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from memory.readers.base import Record

LEAST_SECONDS = 30
MOST_SECONDS = 60
# After a silence this long, what follows is found sooner from an offset of its own.
_BREAK_SECONDS = 10
_MOST_CHARS = 1900
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b[MD][rs])(?<!\bMrs)[.!?…。！？؟।][\"'”’»)」]*$")


class Cue(NamedTuple):
    start: float
    end: float
    text: str
    """With the space that stands before it, in a script that has spaces."""


def join_cues(cues: Iterable[Cue], like: Record) -> Iterator[Record]:
    """Copies of `like`, each with some of the text, and its `start` and `end` in seconds."""
    for held in _stretches(cues):
        start, end = held[0].start, max(cue.end for cue in held)
        yield replace(
            like,
            text=" ".join("".join(cue.text for cue in held).split()),
            kind="speech",
            metadata={"start": round(start, 2), "end": round(max(start, end), 2)},
        )


def _stretches(cues: Iterable[Cue]) -> Iterator[list[Cue]]:
    held: list[Cue] = []
    for cue in cues:
        if not cue.text.strip():
            continue
        if held and _is_break(held, cue):
            yield held
            held = []
        elif held and _is_full(held, cue):
            cut = _best_cut([*held, cue])
            yield held[:cut]
            held = held[cut:]
        held.append(cue)
    if held:
        yield held


def _is_break(held: list[Cue], cue: Cue) -> bool:
    last = held[-1]
    if cue.start - last.end > _BREAK_SECONDS or cue.start < held[0].start:
        return True
    return last.end - held[0].start >= LEAST_SECONDS and _ends_sentence(last)


def _is_full(held: list[Cue], cue: Cue) -> bool:
    size = sum(len(each.text) for each in held)
    return cue.end - held[0].start > MOST_SECONDS or size > _MOST_CHARS


def _best_cut(cues: list[Cue]) -> int:
    """With no sentence's end in time: the longest pause of the second half, or else the last."""
    joints = range((len(cues) + 1) // 2, len(cues))
    return max(joints, key=lambda at: (round(cues[at].start - cues[at - 1].end, 1), at))


def _ends_sentence(cue: Cue) -> bool:
    return bool(_SENTENCE_END.search(cue.text.rstrip()))
