"""Conflicts found from wording alone, in any language. Nothing here is ever certain."""

import re

from memory.change import finding as why
from memory.change import vocabulary as known
from memory.change.finding import Finding
from memory.change.tokens import UNSPACED, has_digit
from memory.change.vocabulary import Words

LONGEST_EDIT = 2
"""In words. Two characters of a script without spaces count as one."""

_MARKERS = known.FOREIGN_NEGATIONS | known.FOREIGN_CHANGES
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")


def content(words: Words) -> Words:
    """The words less negations, punctuation and a last letter, which may be an inflection."""
    kept = [word for word in words if word not in _MARKERS and (word[-1].isalnum() or word[1:])]
    if kept[1:2] == ["在"] and "现" in words:  # The rest of 现在, "now".
        del kept[1]
    return tuple(word[:-1] if len(word) > 3 and word.isalpha() else word for word in kept)


def wording_keys(words: Words) -> list[str]:
    """One small edit leaves either the opening of a fact, or both of its ends, as they were."""
    kept = content(words)
    if len(kept) < 2:
        return []
    labels = [word for word in kept[: _label_zone(kept)] if has_digit(word)]
    numbers = [word for word in kept if has_digit(word)]
    return [" ".join(("<", *kept[:2], *labels)), " ".join(("<>", kept[0], kept[-1], *numbers))]


def _label_zone(words: Words) -> int:
    """A number among the first words, with more to follow, names the thing and is no value."""
    return min(len(words) - 1, 5 if _IS_UNSPACED.match(words[0]) else 3)


def compare_wording(earlier: Words, later: Words) -> Finding | None:
    old, new = content(earlier), content(later)
    denials = [not known.FOREIGN_NEGATIONS.isdisjoint(words) for words in (earlier, later)]
    if old == new:
        return Finding(False, why.NEGATES) if denials[0] != denials[1] else None
    start = _shared_length(old, new)
    end = _shared_length(old[start:][::-1], new[start:][::-1])
    removed, added = old[start : len(old) - end], new[start : len(new) - end]
    edit = max(_length(removed), _length(added))
    if start == 0 or edit > LONGEST_EDIT or _length(old[:start]) + end < edit:
        return None
    if removed and added and not tells_change(later):
        if any(denials) or known.FOREIGN_LIKINGS.intersection(earlier, later):
            return None
        if start < _label_zone(old) and end and has_digit(removed[0]):
            return None
    return Finding(False, why.SMALL_EDIT)


def tells_change(words: Words) -> bool:
    return not known.FOREIGN_CHANGES.isdisjoint(words)


def _shared_length(one: Words, other: Words) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def _length(words: Words) -> float:
    return sum(0.5 if _IS_UNSPACED.match(word) else 1 for word in words)
