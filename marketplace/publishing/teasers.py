"""The few words of a listing that anyone may read."""

from collections.abc import Iterator, Sequence

import regex

from marketplace.publishing.contents import Piece
from memory.writing.identity import normalise

TEASERS = 3
WORDS = 6
_CHARS = 72
_TRIED = 30

# Where a script has no spaces, each character counts as a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = regex.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
_SAYS_SOMETHING = regex.compile(r"[\p{L}\p{N}]")
_FRONT_MATTER = regex.compile(r"\A\s*---.*?^---", regex.DOTALL | regex.MULTILINE)
_FENCED = regex.compile(r"^\s*(```|~~~).*?(?:^\s*\1|\Z)", regex.DOTALL | regex.MULTILINE)
_LIST_MARK = regex.compile(r"^\s*(?:[-*+>]|\d+[.)])\s+|\*\*|`")


def teaser(text: str) -> str:
    """The first six words, or the first half of a text that has no more. Empty for one word."""
    ends = [each.end() for each in _WORD.finditer(text[:1000]) if _SAYS_SOMETHING.search(each[0])]
    allowed = ends[: WORDS if len(ends) > WORDS else len(ends) // 2]
    end = max((each for each in allowed if each <= _CHARS), default=0)
    return " ".join(text[:end].split()).rstrip(".,;:")


def choose_teasers(pieces: Sequence[Piece]) -> list[str]:
    """Chosen by key, so that version after version shows the same ones, and no more."""
    whole = {normalise(piece.text) for piece in pieces} - {""}
    chosen: list[str] = []
    for text in teasable(pieces)[:_TRIED]:
        cut = teaser(text)
        # One memory's opening can be all of another.
        if cut and cut not in chosen and not any(each in normalise(cut) for each in whole):
            chosen.append(cut)
    return chosen[:TEASERS]


def teasable(pieces: Sequence[Piece]) -> list[str]:
    """The texts that teasers may be cut from, the first choice first."""
    memories = [piece for piece in pieces if not piece.path]
    memories.sort(key=lambda piece: (len(piece.text.split(maxsplit=WORDS)) <= WORDS, piece.key))
    lines = [line for piece in pieces if piece.path == "SKILL.md" for line in _prose(piece.text)]
    return [piece.text for piece in memories] + lines


def _prose(markdown: str) -> Iterator[str]:
    """The lines that open a paragraph or a step."""
    opens = True
    for line in _FENCED.sub("", _FRONT_MATTER.sub("", markdown)).splitlines():
        is_text = bool(line.strip()) and not line.lstrip().startswith(("#", "|"))
        if is_text and (opens or _LIST_MARK.match(line)):
            yield _LIST_MARK.sub("", line)
        opens = not is_text
