"""The dates that a question names and that a memory mentions."""

import re
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from memory.text.dates import words
from memory.text.dates.expression import Text, Yearly, in_year, nearest
from memory.text.dates.period import Period
from memory.text.dates.phrases import find_expressions
from memory.text.dates.relative import tense
from memory.text.dates.words import START, any_of

_LEAD = re.compile(
    rf"(?:{START}(?:(?P<preposition>{any_of(words.PREPOSITIONS)})(?: |(?<=')))?"
    rf"(?:{any_of(words.ARTICLES)}(?: |(?<=')))?(?:year |jahre? |año )?|[在于从])\Z"
)
_TRAIL = re.compile(rf"'s{words.END}| (?:morning|afternoon|evening|night){words.END}|まで|[にの]")


@dataclass(frozen=True)
class NamedDate:
    """A date in a question. `period` is None when it has no year, as in "on 4 March"."""

    span: tuple[int, int]
    period: Period | None
    relative: bool
    _yearly: Yearly | None = field(default=None, repr=False, compare=False)

    def periods(self, first_year: int, last_year: int) -> list[Period]:
        """Its one period, or for a date with no year each occurrence that touches those years."""
        if self._yearly is None:
            return [self.period] if self.period else []
        # A winter that began the year before reaches into the first.
        found = (in_year(self._yearly, year) for year in range(first_year - 1, last_year + 1))
        return [one for one in found if one and (one.end - timedelta(1)).year >= first_year]


class Mention(NamedTuple):
    span: tuple[int, int]
    period: Period


def find_named_dates(question: str, *, today: date) -> list[NamedDate]:
    """The dates a question names, in order. A span takes in its preposition, so it can be cut out.

    "Since X" and "after X" run on to today. "Before X" names X: what is said then tells of it.
    """
    text = Text(question)
    named: list[NamedDate] = []
    for start, end, value, is_relative in find_expressions(text, today):
        lead = text.before(start, _LEAD)
        if lead and (not named or lead.start() >= named[-1].span[1]):
            start = lead.start()
            if lead["preposition"] in words.SINCE:
                since = nearest(value, today, -1)
                if since and since.end <= today < date.max:
                    value = Period(since.start, today + timedelta(1))
        if trail := text.after(end, _TRAIL):
            end = trail.end()
        if isinstance(value, Period):
            named.append(NamedDate((start, end), value, is_relative))
        else:
            named.append(NamedDate((start, end), None, is_relative, value))
    return named


def find_mentions(text: str, *, said: date) -> list[Mention]:
    """The periods that a text said on that day refers to, in order.

    A date with no year is the last, the next or the nearest such date, by its sentence's tense.
    """
    read = Text(text)
    mentions = []
    for start, end, value, _ in find_expressions(read, said):
        direction = 0 if isinstance(value, Period) else tense(read, start, end)
        if period := nearest(value, said, direction):
            mentions.append(Mention((start, end), period))
    return mentions


def find_mentioned_period(text: str, *, said: date) -> Period | None:
    """The shortest period that the text refers to; of equals, the first."""
    periods = (mention.period for mention in find_mentions(text, said=said))
    return min(periods, key=lambda period: period.days, default=None)
