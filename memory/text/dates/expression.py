"""A time expression found in a text, and the rules that find one."""

import re
from collections.abc import Callable, Iterable
from datetime import date
from typing import NamedTuple

from memory.text.dates.period import Period

_WORD = re.compile(r"[a-zß-ɏ]+")
_DIGIT = re.compile(r"[0-9]")
_HAN_OR_KANA = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]")
_SAME_LENGTH_FOLDS = (("İ", "i"), ("’", "'"), ("\u00a0", " "), ("\u202f", " "))

# Cues that are not words.
DIGIT = "<digit>"
CJK = "<cjk>"

Yearly = Callable[[int], Period]
"""A date written with no year: its period in a given year."""


class Expression(NamedTuple):
    start: int
    end: int
    value: Period | Yearly
    relative: bool = False


class Text:
    """A text in lower case, with every offset as it was, and the cues that rules wait for."""

    def __init__(self, original: str) -> None:
        self.original = folded = original
        for written, read in _SAME_LENGTH_FOLDS:
            folded = folded.replace(written, read)
        self.folded = folded.lower()
        self.cues: set[str] = set(_WORD.findall(self.folded))
        if _DIGIT.search(original):
            self.cues.add(DIGIT)
        if not original.isascii() and _HAN_OR_KANA.search(original):
            self.cues.add(CJK)

    def before(self, position: int, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """The longest match of a pattern that ends in `\\Z`, in the few words up to `position`."""
        return pattern.search(self.folded, max(0, position - 40), position)

    def after(self, position: int, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.folded, position)


Reader = Callable[[re.Match[str], Text, date], Period | Yearly | None]


class Rule(NamedTuple):
    """A form of date. Its pattern runs only on a text that holds one of its cues."""

    cues: frozenset[str]
    pattern: re.Pattern[str]
    read: Reader


def rule(cues: Iterable[str], pattern: str) -> Callable[[Reader], Rule]:
    """Makes a rule of a function that reads a match, or gives None where it is no date."""
    words = frozenset(
        cue if cue in (DIGIT, CJK) else max(_WORD.findall(cue), key=len, default=CJK)
        for cue in cues
    )
    return lambda read: Rule(words, re.compile(pattern), read)


def in_year(value: Period | Yearly, year: int) -> Period | None:
    """The period in that year, if the calendar has it: most years have no 29 February."""
    try:
        return value if isinstance(value, Period) else value(year)
    except (ValueError, OverflowError):
        return None


def nearest(value: Period | Yearly, day: date, direction: int) -> Period | None:
    """The occurrence that last began by `day` (-1), next ends after it (1) or is closest (0)."""
    if isinstance(value, Period):
        return value
    years = range(day.year - 2, day.year + 3)
    periods = [period for year in years if (period := in_year(value, year))]
    if direction < 0:
        return max((period for period in periods if period.start <= day), default=None)
    if direction > 0:
        return min((period for period in periods if period.end > day), default=None)
    return min(periods, key=lambda period: max(period.start - day, day - period.end), default=None)
