"""Dates counted from the day of speaking: "yesterday", "last Friday", "3 weeks ago", "上个月"."""

import re
from datetime import date, timedelta

from memory.text.dates import words
from memory.text.dates.expression import CJK, Text, nearest, rule
from memory.text.dates.period import (
    Period,
    days_from,
    months_from,
    shifted,
    spanning,
    weekday_before,
    weekday_from,
)
from memory.text.dates.words import END, START, any_of, phrases

COUNT = (
    rf"(?:[0-9]{{1,3}}|{any_of(words.VAGUE_NUMBERS)}"
    rf"|(?:twenty|thirty|forty|fifty)[ -]{any_of(w for w, n in words.NUMBERS.items() if n < 10)}"
    rf"|{any_of(words.NUMBERS)})"
)
_DAYS_IN = {"day": 1, "week": 7, "weekend": 7, "month": 30, "quarter": 91, "year": 365}
_UNIT = any_of({*words.UNITS, *words.CLOCK_UNITS})
_ROUGHLY = r"(?:(?:about|around|almost|nearly|roughly|over|just|etwa|environ|circa) )?"
_NAMED = {*words.UNITS, *words.WEEKDAYS, *words.SEASONS, *words.MONTHS}
_STEPPED = {*_NAMED, *words.SHORT_WEEKDAYS, *words.SHORT_MONTHS}

_FRENCH = phrases("je j nous il elle ils vous est suis ai avons était le la les une et soir matin")
_GERMAN_OR_DUTCH = phrases("ich wir ist sind und der die das nicht ik het een zijn niet")
_MORNING = re.compile(rf"{START}(?:guten|am|jeden|den|der|gestern|goede|de|la|cada|una) \Z")
_OWNED = re.compile(rf"{START}(?:the|my|your|his|her|our|their|its|at|a) \Z")
_OF = re.compile(rf" (?:of|in (?:{any_of(words.MONTHS)}|[0-9]{{4}})|des|der|de|del|di|van){END}")
_HABIT = re.compile(rf"{START}(?:every|each|any|a|jeden|chaque|cada|ogni|elke|los|black|good) \Z")
_COMING = re.compile(
    rf"{START}(?:will|shall|going to|gonna|plan(?:s|ning)?|upcoming|due|scheduled|see you"
    rf"|werden?|wird){END}|'ll{END}|can't wait|looking forward"
)
_GONE = re.compile(
    rf"{START}(?:was|were|had|did|went|got|took|saw|met|made|came|ran|bought|left|won|lost|found"
    rf"|gave|said|told|began|ate|sold|sent|paid|[a-z]{{2,20}}[a-df-z]ed|war|waren|hatte){END}"
)
_STOP = re.compile(r"[.!?] |\n")
_SENTENCE_REACH = 120


def tense(text: Text, start: int, end: int) -> int:
    """Whether the sentence around a span looks back (-1), looks ahead (1) or does not say (0)."""
    before = _STOP.split(text.folded[max(0, start - _SENTENCE_REACH) : start])[-1]
    after = _STOP.split(text.folded[end : end + _SENTENCE_REACH])[0]
    sentence = f"{before} {after}"
    return 1 if _COMING.search(sentence) else -1 if _GONE.search(sentence) else 0


def count_range(written: str) -> tuple[int, int]:
    """The fewest and the most that a match of `COUNT` stands for."""
    if written in words.VAGUE_NUMBERS:
        return words.VAGUE_NUMBERS[written]
    if written.isdecimal():
        return int(written), int(written)
    count = sum(words.NUMBERS[word] for word in re.split("[ -]", written))
    return count, count


def _counted(unit: str, today: date, steps: int) -> Period:
    if unit == "week":
        # "Two weeks ago" is about fourteen days ago, whichever day the week began on.
        return days_from(today, 7, offset=7 * steps - 3)
    if unit == "decade":
        return spanning(*(shifted("year", today, 10 * steps + slack) for slack in (-1, 1)))
    return shifted(unit, today, steps)


def _read_count(match: re.Match[str], today: date, direction: int) -> Period:
    counts = count_range(match["count"] or "few")
    if match["unit"] in words.CLOCK_UNITS:
        hours = counts[0] if match["unit"].startswith(("h", "st", "or", "uu")) else 0
        return days_from(today, offset=direction * (hours // 24))
    unit = words.UNITS[match["unit"]]
    if match.groupdict().get("half"):
        counts = counts[0], counts[1] + 1
    return spanning(*(_counted(unit, today, direction * count) for count in counts))


@rule(words.DAYS, rf"{START}{any_of(day for day in words.DAYS if day < 'ɏ')}{END}")
def _day_word(match: re.Match[str], text: Text, today: date) -> Period | None:
    # "Hier" is also "here"; "Morgen" and "mañana" are also "morning".
    if match[0] == "hier" and (text.cues & _GERMAN_OR_DUTCH or not text.cues & _FRENCH):
        return None
    if match[0] in ("morgen", "mañana") and text.before(match.start(), _MORNING):
        return None
    if match[0] == "last night" and text.before(match.start(), _OWNED):
        return None
    return days_from(today, offset=words.DAYS[match[0]])


@rule(
    phrases("ago back fa geleden atrás"),
    rf"{START}(?<![0-9][.,])(?:{_ROUGHLY}(?P<count>{COUNT}) )?(?P<unit>{_UNIT})"
    rf"(?P<half> and a half| or (?:two|so))? (?P<ago>ago|back|fa|geleden|atrás){END}",
)
def _ago(match: re.Match[str], text: Text, today: date) -> Period | None:
    if not match["count"] and (match["ago"] != "ago" or match.string[match.start() - 2].isdigit()):
        return None
    return _read_count(match, today, -1)


@rule(
    phrases("vor y hace há faz"),
    rf"{START}(?:vor|il y a|hace|há|faz) {_ROUGHLY}(?P<count>{COUNT}) (?P<unit>{_UNIT}){END}",
)
def _ago_first(match: re.Match[str], text: Text, today: date) -> Period:
    return _read_count(match, today, -1)


@rule(
    words.UNITS,
    rf"{START}(?:(?P<lead>in|dans|dentro de|tra|fra|daqui a) )?{_ROUGHLY}(?P<count>{COUNT}) "
    rf"(?P<unit>{any_of(words.UNITS)})(?P<tail> from (?:now|today)|'? time)?{END}",
)
def _ahead(match: re.Match[str], text: Text, today: date) -> Period | None:
    # "I read it in two days" is a duration.
    if match["lead"] == "in":
        is_ahead = bool(match["tail"]) or tense(text, *match.span()) > 0
    else:
        is_ahead = bool(match["lead"]) or "from" in (match["tail"] or "")
    return _read_count(match, today, 1) if is_ahead else None


@rule(
    phrases("last past next coming letzten"),
    rf"{START}(?P<the>the |these |den )?(?P<way>last|past|next|coming|letzten) "
    rf"(?:(?P<count>{COUNT}) )?(?P<unit>{any_of(words.UNITS)}){END}",
)
def _stretch(match: re.Match[str], text: Text, today: date) -> Period | None:
    """A run of days that ends or begins today: "the past week", "the next three months"."""
    unit = words.UNITS[match["unit"]]
    if text.after(match.end(), _OF) or unit not in _DAYS_IN:
        return None
    # "The next day" and "the next week" count from some other day, in a story.
    if not match["count"] and (
        unit in ("day", "weekend") or match["way"] == "next" or not match["the"]
    ):
        return None
    length = _DAYS_IN[unit] * (count_range(match["count"])[1] if match["count"] else 1)
    return days_from(today, length + 1, offset=0 if match["way"] in ("next", "coming") else -length)


def _step(name: str, direction: int, today: date) -> Period | None:
    if name in words.UNITS:
        return None if words.UNITS[name] == "day" else shifted(words.UNITS[name], today, direction)
    if (weekday := words.WEEKDAYS.get(name, words.SHORT_WEEKDAYS.get(name))) is not None:
        if direction < 0:
            return days_from(weekday_before(today, weekday))
        return days_from(weekday_from(today + timedelta(direction), weekday))
    first = words.SEASONS.get(name) or words.MONTHS.get(name) or words.SHORT_MONTHS[name]
    length = 3 if name in words.SEASONS else 1
    periods = [months_from(today.year + step, first, length) for step in range(-2, 2)]
    if direction < 0:
        return max(period for period in periods if period.end <= today)
    if direction > 0:
        return min(period for period in periods if period.start > today)
    return nearest(lambda year: months_from(year, first, length), today, 0)


@rule(
    words.DIRECTIONS,
    rf"{START}(?P<way>{any_of(words.DIRECTIONS)})(?: |(?<='))(?P<name>{any_of(_STEPPED)}){END}",
)
def _last_or_next(match: re.Match[str], text: Text, today: date) -> Period | None:
    name, direction = match["name"], words.DIRECTIONS[match["way"]]
    is_capital = text.original[match.start("name")].isupper()
    if name in ("may", "march", "mar", "sat", "sun", "wed") and not is_capital:
        return None
    if name == "an" or (name == "estate" and match["way"] in ("this", "last", "next")):
        return None
    # "Her last year at school", "the last week of term", "letzte Woche des Jahres"
    if match["way"] in ("last", "next") and (
        (owner := text.before(match.start(), _OWNED)) and owner[0] not in ("her ", "at ")
    ):
        return None
    if direction and text.folded.startswith((" of ", " des "), match.end()):
        return None
    if direction == 0 and tense(text, *match.span()) < 0:
        if name in words.WEEKDAYS:
            return days_from(weekday_before(today + timedelta(1), words.WEEKDAYS[name]))
        period = _step(name, 0, today)
        return _step(name, -1, today) if period and period.start > today else period
    return _step(name, direction, today)


@rule(
    words.DIRECTIONS_AFTER,
    rf"{START}(?P<name>{any_of(_NAMED)}) (?P<way>{any_of(words.DIRECTIONS_AFTER)}){END}",
)
def _last_or_next_after(match: re.Match[str], text: Text, today: date) -> Period | None:
    return _step(match["name"], words.DIRECTIONS_AFTER[match["way"]], today)


@rule(["before"], rf"{START}(?P<unit>week|weekend|month|year) before last{END}(?! [a-z]+day)")
def _before_last(match: re.Match[str], text: Text, today: date) -> Period:
    return shifted(match["unit"], today, -2)


@rule(["other"], rf"{START}the other (?:day|night){END}")
def _the_other_day(match: re.Match[str], text: Text, today: date) -> Period:
    return days_from(today, 7, offset=-7)


@rule(
    [*words.WEEKDAYS, "weekend"],
    rf"{START}(?:(?P<weekday>{any_of(words.WEEKDAYS)})|(?<=over )the weekend){END}",
)
def _weekday(match: re.Match[str], text: Text, today: date) -> Period | None:
    """A bare weekday is a date only where the tense says which: "we meet on Friday" is a habit."""
    direction = tense(text, *match.span())
    if not direction or text.before(match.start(), _HABIT):
        return None
    if not match["weekday"]:
        return shifted("weekend", today, min(direction, 0))
    weekday = words.WEEKDAYS[match["weekday"]]
    if direction < 0:
        return days_from(weekday_before(today + timedelta(1), weekday))
    return days_from(weekday_from(today, weekday))


@rule([CJK], any_of(day for day in words.DAYS if day > "ɏ"))
def _cjk_day_word(match: re.Match[str], text: Text, today: date) -> Period | None:
    # The 前 of 以前天天 and the 后 of 然后天气 belong to the word before.
    if text.folded.endswith(("以", "之", "目", "然", "最", "说", "如"), 0, match.start()):
        return None
    return days_from(today, offset=words.DAYS[match[0]])


@rule(
    [CJK],
    r"(?<![马晚早以加一])(?:(?P<year>[去昨今明来本])年|(?P<way>上上|先々|[上先这這本今下来])"
    rf"(?P<unit>{any_of(u for u, unit in words.CJK_UNITS.items() if unit not in ('day', 'year'))})"
    rf"(?P<weekday>{any_of(words.CJK_WEEKDAYS)}(?![起直共般些曜]))?)",
)
def _cjk_last_or_next(match: re.Match[str], text: Text, today: date) -> Period:
    if match["year"]:
        return shifted("year", today, words.CJK_DIRECTIONS[match["year"]])
    unit = words.CJK_UNITS[match["unit"]]
    period = shifted(unit, today, words.CJK_DIRECTIONS[match["way"]])
    if unit == "week" and match["weekday"]:
        return days_from(period.start, offset=words.CJK_WEEKDAYS[match["weekday"]])
    return period


@rule(
    [CJK],
    rf"(?<![\d月十])(?P<count>\d{{1,3}}|[几幾数]|{any_of(words.CJK_NUMBERS)}) ?"
    rf"(?P<unit>{any_of(set(words.CJK_UNITS) - {'月'})})[以之]?(?P<way>[前后後])",
)
def _cjk_ago(match: re.Match[str], text: Text, today: date) -> Period:
    written, direction = match["count"], -1 if match["way"] == "前" else 1
    count = int(written) if written.isdecimal() else words.CJK_NUMBERS.get(written)
    counts = words.VAGUE_NUMBERS["few"] if count is None else (count,)
    unit = words.CJK_UNITS[match["unit"]]
    return spanning(*(_counted(unit, today, direction * count) for count in counts))


RULES = (
    *(_day_word, _ago, _ago_first, _ahead, _stretch, _last_or_next, _last_or_next_after),
    *(_before_last, _the_other_day, _weekday, _cjk_day_word, _cjk_last_or_next, _cjk_ago),
)
