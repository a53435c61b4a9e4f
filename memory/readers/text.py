"""Plain text. Wrapped prose is joined up again; logs, code and lists keep their lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from memory.readers.base import Document, Reading, Record
from memory.readers.decoding import open_text, share_read
from memory.readers.splitting import Block, split_blocks

_PARAGRAPH_CHARS = 50_000
_HEADING_CHARS = 100
_WRAP_WIDTHS = range(40, 133)
_LETTER_SHARE = 0.85
_RULE = re.compile(r"\s*([=\-~^*#_])\1{2,}")
_LEVELS = {"=": 1, "#": 1, "*": 1, "-": 2, "~": 3, "^": 3}
_OPENS_A_LINE = re.compile(
    r"\s*(?:[-*+•]\s|[>|#$\[]|//|\w{1,3}[.)]\s|[A-Z][\w-]*(?: \w+)?:\s|[A-Z]{4,}\s+\S+:"
    r"|(?:\w{3} +)?\d+[-/:. ]\d+[-/:.]\d)"
)
_CODE = re.compile(r"[{}=\t]|\w[(_]\w|\S {3,}\S|^(?:import|from \S+ import) ")


def read(document: Document, reading: Reading) -> Iterator[Record]:
    with open_text(document) as text:
        lines = iter(lambda: text.readline(_PARAGRAPH_CHARS), "")
        blocks = (block for block in _blocks(_whole_words(lines)) if block.text)
        first = next(blocks, Block(""))
        like = Record(text="", title=None if first.level == 1 else document.stem, url=document.url)
        for record in split_blocks(chain([first], blocks), like):
            reading.progress(document, share_read(text, document))
            yield record


def unwrap(lines: list[str]) -> str:
    """A paragraph, without the line ends that are there only because the next word did not fit."""
    width = max(map(len, lines), default=0)
    if width not in _WRAP_WIDTHS or not _is_prose(lines):
        return "\n".join(lines)
    pieces = [lines[0]]
    for before, line in pairwise(lines):
        is_full = len(before) + len(line.split()[0]) >= 0.85 * width
        # One item or sentence to a line is told from wrapping by how the next line starts.
        goes_on = line.lstrip()[0].islower() or (width >= 60 and before[-1] not in ".!?:")
        joins = is_full and goes_on and not _OPENS_A_LINE.match(line)
        pieces.append(" " + line.lstrip() if joins else "\n" + line)
    return "".join(pieces)


def _is_prose(lines: list[str]) -> bool:
    letters = sum(char.isalpha() or char == " " for line in lines for char in line)
    return (
        letters >= _LETTER_SHARE * sum(map(len, lines))
        and all(map(str.strip, lines))
        and 3 * sum(bool(_CODE.search(line)) for line in lines) < len(lines)
    )


def _whole_words(pieces: Iterable[str]) -> Iterator[str]:
    """An endless line arrives in pieces, which must not end inside a word."""
    carried = ""
    for piece in pieces:
        line, carried = carried + piece, ""
        if not line.endswith("\n") and len(piece) > _PARAGRAPH_CHARS / 2 and " " in piece:
            line, _, carried = line.rpartition(" ")
        yield line.rstrip().replace("\ufeff", "").removesuffix("\x1a")
    yield carried


def _blocks(lines: Iterable[str]) -> Iterator[Block]:
    held: list[str] = []
    size = 0
    for line in lines:
        rule = _RULE.fullmatch(line)
        if rule and len(held) == 1 and rule[1] in _LEVELS and _is_heading(held[0], line):
            yield Block(held.pop().strip(), level=_LEVELS[rule[1]])
        elif line and not rule:
            held.append(line)
            size += len(line)
            if size < _PARAGRAPH_CHARS:
                continue
        yield Block(unwrap(held))
        held, size = [], 0
    yield Block(unwrap(held))


def _is_heading(line: str, underline: str) -> bool:
    return len(line) <= min(_HEADING_CHARS, 4 * len(underline)) and not _CODE.search(line)
