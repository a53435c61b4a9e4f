"""Cutting a document into records: at headings and pages, then where its subject changes.

A cut is chosen from the words on either side of it alone. An edit therefore moves only the cuts
near it, and the rest of the document keeps its memories.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from math import sqrt
from typing import NamedTuple
from zlib import crc32

from memory.readers.base import Record
from memory.text.sentences import split_passages, split_sentences
from memory.text.words import Form, count_words, read_words

MOST_WORDS = 170
"""Two passages of the index."""
LEAST_WORDS = 30
_MOST_CHARS = 1900
_HELD_CHARS = 100_000
_HEADING_CHARS = 200
# What a cut costs on top of the likeness of the two sides, which runs from 0 to 1.
_LINE_BREAK_SHORT = 0.6
"""For each line break that it lacks of the two between paragraphs."""
_AFTER_A_COLON = 0.8
_STEM_CHARS = 6
_BLANK_LINES = re.compile(r"\n\s*\n")


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, a list or a heading."""

    text: str
    level: int = 0
    """1 for the highest heading; 0 for anything else."""
    page: int | None = None
    alone: bool = False
    """Kept apart from its neighbours, as a table's row is."""


class _Unit(NamedTuple):
    text: str
    before: str
    """What stands between it and the unit before."""
    size: float


def split_blocks(blocks: Iterable[Block], like: Record) -> Iterator[Record]:
    """Copies of `like`, each with some of the text, its page, and its headings in the title."""
    headings: list[Block] = []
    for heading, held in _sections(blocks):
        if heading:
            headings = [each for each in headings if each.level < heading.level] + [heading]
        title = _title(like.title, headings)
        for text in _cut([block.text for block in held]):
            yield replace(like, text=text, title=title, page=held[0].page or like.page)


def split_text(text: str, like: Record) -> Iterator[Record]:
    """For text whose only structure is blank lines."""
    return split_blocks(map(Block, _BLANK_LINES.split(text)), like)


def row_text(headers: Sequence[str], cells: Sequence[str]) -> str:
    """A table's row, with each filled cell after its header, if it has one."""
    named = [*headers, *[""] * (len(cells) - len(headers))]
    pairs = [(" ".join(h.split()), " ".join(c.split())) for h, c in zip(named, cells, strict=False)]
    return "; ".join(f"{header}: {cell}" if header else cell for header, cell in pairs if cell)


def _sections(blocks: Iterable[Block]) -> Iterator[tuple[Block | None, list[Block]]]:
    """Runs of blocks that may be joined, each after the heading that opens it, if one does."""
    held: list[Block] = []
    size = 0
    bare: Block | None = None
    for block in blocks:
        if not block.text.strip():
            continue
        apart = block.level or block.alone or size > _HELD_CHARS
        if held and (apart or held[-1].alone or block.page != held[-1].page):
            yield None, held
            held, size = [], 0
        if bare and 0 < block.level <= bare.level:
            # Nothing stood under it, so no title will carry its words.
            yield None, [bare]
        bare = None
        if block.level and len(block.text) <= _HEADING_CHARS:
            bare = block
            yield block, []
        else:
            held.append(block)
            size += len(block.text)
    if last := held or ([bare] if bare else []):
        yield None, last


def _title(own: str | None, headings: Sequence[Block]) -> str | None:
    names = [" ".join(name.split()) for name in (own or "", *(each.text for each in headings))]
    distinct = list({name.casefold(): name for name in names if name}.values())
    return " › ".join(distinct) or None


def _size(text: str) -> float:
    return max(count_words(text), len(text) * MOST_WORDS / _MOST_CHARS)


def _cut(paragraphs: Sequence[str]) -> Iterator[str]:
    """Cut at the weakest joint, again and again, until every piece fits."""
    units = [unit for paragraph in paragraphs for unit in _units(paragraph.strip("\n").rstrip())]
    ends = [0, *accumulate(unit.size for unit in units)]
    costs = _joint_costs(units) if ends[-1] > MOST_WORDS else []
    waiting = [(0, len(units))] if units else []
    while waiting:
        start, stop = waiting.pop()
        if stop - start == 1 or ends[stop] - ends[start] <= MOST_WORDS:
            rest = "".join(unit.before + unit.text for unit in units[start + 1 : stop])
            yield (units[start].text + rest).strip()
            continue
        joints = range(start + 1, stop)
        lowest, highest = ends[start] + LEAST_WORDS, ends[stop] - LEAST_WORDS
        roomy = [joint for joint in joints if lowest <= ends[joint] <= highest]
        cut = min(roomy or joints, key=costs.__getitem__)
        waiting += [(cut, stop), (start, cut)]


def _units(paragraph: str) -> Iterator[_Unit]:
    if (size := _size(paragraph)) <= MOST_WORDS - LEAST_WORDS:
        yield _Unit(paragraph, "\n\n", size)
        return
    last = None
    for first, end in split_sentences(paragraph):
        for start, stop in split_passages(paragraph[first:end]):
            text = paragraph[first + start : first + stop]
            yield _Unit(text, paragraph[last : first + start] if last else "\n\n", _size(text))
            last = first + stop


def _joint_costs(units: Sequence[_Unit]) -> list[tuple[float, int]]:
    """For the joint before each unit, what cutting there costs; a hash breaks ties."""
    stems = [
        {w.folded[:_STEM_CHARS] for w in read_words(unit.text).words if w.form is not Form.STOP}
        for unit in units
    ]
    costs = [(0.0, 0)]
    for joint in range(1, len(units)):
        left = set().union(*stems[max(0, joint - 2) : joint])
        right = set().union(*stems[joint : joint + 2])
        cost = len(left & right) / sqrt(len(left) * len(right) or 1)
        cost += _LINE_BREAK_SHORT * (2 - min(units[joint].before.count("\n"), 2))
        cost += _AFTER_A_COLON * units[joint - 1].text.endswith((":", "："))
        costs.append((cost, crc32(units[joint].text.encode(errors="replace"))))
    return costs
