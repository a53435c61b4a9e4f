"""Finds a text's simple dates, then builds phrases on them: parts, offsets and ranges."""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from itertools import islice

from memory.text.dates import absolute, relative, words
from memory.text.dates.expression import Expression, Text, Yearly, in_year
from memory.text.dates.period import (
    SATURDAY,
    Period,
    days_from,
    months_from,
    part_of,
    shifted,
    spanning,
    weekday_before,
    weekday_from,
)
from memory.text.dates.words import START, any_of

# Bounds the work on a text that is nothing but dates.
MAX_MATCHES_PER_FORM = 1000

Change = Callable[[Period], Period]

_LONGEST_RANGE_START = 60
_RULES = [(rule, False) for rule in absolute.RULES] + [(rule, True) for rule in relative.RULES]
_CUES = frozenset().union(*(rule.cues for rule, _ in _RULES))
_WEEKDAY = any_of(words.WEEKDAYS)
_MODIFIER = re.compile(
    rf"{START}(?:(?P<third>{any_of(words.THIRDS)})[ -]"
    rf"|(?P<nth>{any_of(words.ORDINALS)}) (?:(?P<many>two|three|few) )?"
    rf"(?P<part>week|weekend|day|half|month|quarter|{_WEEKDAY})s? (?:of|in) "
    rf"|(?:(?P<count>{relative.COUNT}) )?(?P<step>day|night|week|weekend|month|year|{_WEEKDAY})s? "
    r"(?P<way>before|prior to|preceding|leading up to|after|following) "
    r"|(?P<around>week|weekend|month|year) of "
    r"|(?:morning|afternoon|evening|night|day) of "
    rf"|(?P<weekday>{_WEEKDAY}),? (?:of )?"
    r")(?:the )?\Z"
)
_CJK_THIRD = re.compile(r"(上旬|初)|(中旬)|(下旬|底|末)")
_SAME_DATE = re.compile(r",? (?:of |de |du )?|的?")
_RANGE_OPENING = re.compile(rf"{START}(?:between|zwischen|entre|tra|fra|tussen) (?:\w{{2,3}} )?\Z")
_RANGE_JOINT = re.compile(
    r" ?[-–—到至~] ?|から| (?:(?P<and>and|und|et|y|e|en)|to|until|till|through"
    r"|bis|au|al?|hasta|tot) (?:(?:the|dem|zum|le|el|il) )?"
)


def find_expressions(text: Text, today: date) -> list[Expression]:
    """The text's dates in order, none overlapping another."""
    if text.cues.isdisjoint(_CUES):
        return []
    found: list[Expression] = []
    for simple in sorted(_find_simple(text, today), key=lambda one: (one.start, -one.end)):
        if found and simple.start < found[-1].end:
            continue
        if found and (merged := _with_year(found[-1], simple, text)):
            found[-1] = merged
        else:
            found.append(simple)

    phrases: list[Expression] = []
    for expression in found:
        phrase = _modified(expression, text)
        while phrases and phrases[-1].end > phrase.start:
            phrases.pop()
        if phrases and (joined := _as_range(phrases[-1], phrase, text)):
            phrases[-1] = joined
        else:
            phrases.append(phrase)
    return phrases


def _find_simple(text: Text, today: date) -> Iterator[Expression]:
    for rule, is_relative in _RULES:
        if rule.cues.isdisjoint(text.cues):
            continue
        for match in islice(rule.pattern.finditer(text.folded), MAX_MATCHES_PER_FORM):
            try:
                value = rule.read(match, text, today)
            except (ValueError, OverflowError):
                continue  # 31 February
            if value:
                yield Expression(match.start(), match.end(), value, is_relative)


def _with_year(first: Expression, second: Expression, text: Text) -> Expression | None:
    """Joins "in June" and "last year", or "去年" and "5月", into one date."""
    if not _SAME_DATE.fullmatch(text.folded, first.end, second.start):
        return None
    for yearly, year in ((first.value, second.value), (second.value, first.value)):
        is_year = isinstance(year, Period) and year.days in (365, 366) and year.start.month == 1
        if is_year and isinstance(year, Period) and not isinstance(yearly, Period):
            period = in_year(yearly, year.start.year)
            is_relative = first.relative or second.relative
            return period and Expression(first.start, second.end, period, is_relative)
    return None


def _modified(expression: Expression, text: Text) -> Expression:
    if third := text.after(expression.end, _CJK_THIRD):
        index = (third.lastindex or 1) - 1
        changed = _changed(expression, lambda period: part_of(period, index, 3))
        return changed._replace(end=third.end())
    # Twice, for "the weekend before the end of June".
    for _ in range(2):
        if not (match := text.before(expression.start, _MODIFIER)):
            break
        expression = _changed(expression, _read_modifier(match))._replace(start=match.start())
    return expression


def _changed(expression: Expression, change: Change) -> Expression:
    value = expression.value
    if isinstance(value, Period):
        return expression._replace(value=in_year(lambda _: change(value), 0) or value)
    return expression._replace(value=lambda year: change(value(year)))


def _read_modifier(match: re.Match[str]) -> Change:
    if match["third"]:
        return lambda period: part_of(period, words.THIRDS[match["third"]], 3)
    if match["nth"]:
        many = relative.count_range(match["many"] or "1")[1]
        return lambda period: _nth(period, words.ORDINALS[match["nth"]], match["part"], many)
    if match["step"]:
        direction = 1 if match["way"] in ("after", "following") else -1
        counts = relative.count_range(match["count"] or "1")
        return lambda period: spanning(
            *(_beside(period, match["step"], direction, count) for count in counts)
        )
    if match["around"]:
        return lambda period: (
            shifted(match["around"], period.start, 0) if period.days == 1 else period
        )
    if not match["weekday"]:
        return lambda period: period
    weekday = words.WEEKDAYS[match["weekday"]]
    return lambda period: (
        days_from(weekday_from(period.start, weekday)) if period.days == 7 else period
    )


def _nth(period: Period, nth: int, part: str, many: int) -> Period:
    """A part such as the second week of a period; `nth` is -1 for the last."""
    if part in ("half", "quarter"):
        parts = 2 if part == "half" else 4
        return part_of(period, parts - 1 if nth < 0 else min(nth, parts) - 1, parts)
    edge, steps = (period.end, -many) if nth < 0 else (period.start, (nth - 1) * many)
    if part == "month":
        return months_from(edge.year, edge.month + steps, many)
    if part in ("day", "week"):
        size = 7 if part == "week" else 1
        return days_from(edge, size * many, offset=size * steps)
    first = weekday_from(edge, words.WEEKDAYS.get(part, SATURDAY))
    return days_from(first, 7 * (many - 1) + (2 if part == "weekend" else 1), offset=7 * steps)


def _beside(period: Period, step: str, direction: int, count: int) -> Period:
    """A time such as the week before a period, or two days after it."""
    edge = period.start if direction < 0 else period.end - timedelta(1)
    if step == "week":
        return days_from(edge, 7, offset=-7 * count if direction < 0 else 7 * count - 6)
    if step in ("day", "night", "month", "year"):
        return shifted("day" if step == "night" else step, edge, direction * count)
    weekday, length = (SATURDAY, 2) if step == "weekend" else (words.WEEKDAYS[step], 1)
    if direction < 0:
        first = weekday_before(edge - timedelta(length - 1), weekday)
    else:
        first = weekday_from(period.end, weekday)
    return days_from(first, length, offset=7 * direction * (count - 1))


def _as_range(first: Expression, last: Expression, text: Text) -> Expression | None:
    """Joins "between X and Y" or "X to Y". An end that has no year takes the other's."""
    joint = _RANGE_JOINT.fullmatch(text.folded, first.end, last.start)
    # A range of ranges would nest without limit.
    if not joint or first.end - first.start > _LONGEST_RANGE_START:
        return None
    opening = text.before(first.start, _RANGE_OPENING)
    if joint["and"] and not opening:
        return None

    def between(year: int) -> Period:
        for early, late in ((year, year), (year, year + 1), (year - 1, year)):
            start, end = in_year(first.value, early), in_year(last.value, late)
            if start and end and start.start <= end.start:
                return spanning(start, end)
        raise ValueError("the range runs backwards")

    value: Period | Yearly | None = between
    if dated := [end.value for end in (first, last) if isinstance(end.value, Period)]:
        value = in_year(between, dated[0].start.year)
    start = min(opening.start(), first.start) if opening else first.start
    return value and Expression(start, last.end, value, first.relative or last.relative)
