"""Dates written by the calendar: "7 May 2023", "in June", "summer 2022", "2023年5月7日"."""

import re
from datetime import date

from memory.text.dates import words
from memory.text.dates.expression import CJK, DIGIT, Text, Yearly, in_year, rule
from memory.text.dates.period import Period, days_from, months_from, spanning
from memory.text.dates.words import END, START, any_of, phrases

LEAP_YEAR = 2000

_MONTHS = words.MONTHS | words.SHORT_MONTHS
_MONTH = rf"(?P<month>{any_of(words.MONTHS)}|{any_of(words.SHORT_MONTHS)}(?:\.(?= ?[0-9]))?)"
_YEAR = r"(?P<year>(?:1[5-9]|2[01])[0-9]{2})"
_DAY = r"(?:3[01]|[12][0-9]|0?[1-9])"
_ORDINAL = r"(?:st|nd|rd|th|er|º|°)"
_TO = r"(?: ?[-–] ?| (?:to|and|through|until|bis|und|au|et|al|y|tot) (?:the )?)"
# Not the tail or the head of a longer number, a code, a price or a path.
_NUMBER_START = rf"{START}(?<![$€£#/])(?<![0-9][.,:])"
_NUMBER_END = rf"{END}(?![.,:][0-9]{{1,3}}{END}|%)"
_THEN_YEAR = rf"(?:(?:,? |,| of | del? |[-/]){_YEAR}{_NUMBER_END})?"

_PLACED = re.compile(rf"{START}{any_of(words.WITHIN | set(words.THIRDS))}[ -](?:the )?\Z")
_INTRODUCED = re.compile(rf"{START}{any_of(words.PREPOSITIONS | set(words.THIRDS))} (?:the )?\Z")
_PART_OF = re.compile(rf"{START}(?:weeks?|weekend|days?|half|month|mois|mes) (?:of|de|d') ?\Z")
_YEAR_LEAD = re.compile(
    rf"{START}(?:{any_of(words.WITHIN | set(words.THIRDS))}|year|jahre?|año|anno|année"
    r"|(?:half|quarter|week|weekend|day|month|all|rest)s? of)[ -]\Z"
)
_WEAK_YEAR_LEAD = re.compile(rf"{START}(?:from|by|around|circa|between|for|of) \Z")
_CLAUSE_END = re.compile(r" ?(?:[.,;:?!)\n]|$)")
_THINGS = (
    "degrees steps words pages lines rows items units people users points pieces ways cases times "
    "files bytes kb mb gb ms px kg km miles metres meters feet dollars euros pounds usd eur "
    "calories tokens characters requests percent"
)
_COUNTED = re.compile(
    rf" ?{any_of({*phrases(_THINGS), *words.UNITS, *words.CLOCK_UNITS} - {'an'})}{END}"
)
_VERB_FOLLOWS = re.compile(
    r" (?:be|not|have|also|still|well|never|need|want|seem|take|cause|help|contain|fail|vary"
    rf"|require|apply|differ|change|come|go|get|look){END}"
)
_VERSION = re.compile(rf"{START}(?:version|release|build|ver\.?) \Z")
_OVER_THE = re.compile(rf"{START}over the \Z")
# A season followed by a noun only describes it: "in the summer house", "in Spring Boot".
_SEASON_END = re.compile(
    rf" ?(?:[.,;:?!)\n]|$)| (?:and|or|but|with|when|to|for|at|in|on|i|we|he|she|they){END}"
)
_SURNAME = re.compile(r"'s|’s| [A-Z][a-z]+")


def _dated(yearly: Yearly, year: str | None) -> Period | Yearly | None:
    if year:
        return yearly(int(year))
    return yearly if in_year(yearly, LEAP_YEAR) else None


def _day(year: int, month: int, day: int) -> Period:
    return days_from(date(year, month, day))


def _read_days(match: re.Match[str], text: Text, *, marked: bool) -> Period | Yearly | None:
    name = match["month"].rstrip(".")
    if not match["year"]:
        if not match["ordinal"] and text.after(match.end(), _COUNTED):
            return None
        # "Step 2 may fail", "they march 10 abreast"
        is_verb = name in ("may", "march", "mar") and text.original[match.start("month")] == "m"
        if is_verb and (
            text.after(match.end(), _VERB_FOLLOWS)
            or not (marked or text.before(match.start(), _INTRODUCED))
        ):
            return None
    days = int(match["day"]), int(match["last"] or match["day"])
    return _dated(
        lambda year: spanning(*(_day(year, _MONTHS[name], day) for day in days)), match["year"]
    )


@rule(
    _MONTHS,
    rf"(?=[0-9]){_NUMBER_START}(?P<day>{_DAY})(?:(?:{_ORDINAL}|\.)?{_TO}(?P<last>{_DAY}))?"
    rf"(?P<ordinal>{_ORDINAL})?(?P<joint> of | de |\. ?|[ -]?){_MONTH}{END}{_THEN_YEAR}",
)
def _day_and_month(match: re.Match[str], text: Text, today: date) -> Period | Yearly | None:
    # In "we were 4. May was away" the stop ends a sentence; only German writes a day so.
    if "." in match["joint"] and match["month"] in ("may", "march", "june") and not match["year"]:
        return None
    return _read_days(match, text, marked=bool(match["ordinal"]) or "of" in match["joint"])


@rule(
    _MONTHS,
    rf"{START}{_MONTH} ?(?:the )?(?P<day>{_DAY})(?:{_ORDINAL}?{_TO}(?P<last>{_DAY}))?"
    rf"(?P<ordinal>{_ORDINAL})?{_NUMBER_END}{_THEN_YEAR}",
)
def _month_and_day(match: re.Match[str], text: Text, today: date) -> Period | Yearly | None:
    if match["month"] in ("mars", "mai", "mayo", "mei", "julio") and not match["year"]:
        return None
    return _read_days(match, text, marked=bool(match["ordinal"]))


@rule(_MONTHS, rf"{START}{_MONTH}{END}{_THEN_YEAR}")
def _month(match: re.Match[str], text: Text, today: date) -> Period | Yearly | None:
    name = match["month"].rstrip(".")
    if not match["year"] and not _is_month_alone(name, match, text):
        return None
    return _dated(lambda year: months_from(year, _MONTHS[name]), match["year"])


def _is_month_alone(name: str, match: re.Match[str], text: Text) -> bool:
    if name in words.MONTHS and name not in words.AMBIGUOUS_MONTHS:
        return True
    # "in June's garden", "after April Okafor left", "believe in Jan"
    if name in ("jan", "mar") or _SURNAME.match(text.original, match.end()):
        return name in ("mai", "juni", "juli", "april", "august") and text.folded.endswith(
            "im ", 0, match.start()
        )
    if name == "may" and text.after(match.end(), _VERB_FOLLOWS):
        return False
    if name in ("april", "may", "june", "august") and text.folded.endswith(
        " the ", 0, match.start()
    ):
        return text.original[match.start()].isupper()  # "the May invoice"
    if name == "march" and text.original[match.start()] == "M":
        return text.before(match.start(), _INTRODUCED) is not None
    lead = text.before(match.start(), _PLACED) or text.before(match.start(), _PART_OF)
    return lead is not None and not lead[0].endswith("the ")


@rule(_MONTHS, rf"{START}{_MONTH}(?={_TO}{any_of(_MONTHS)}{END})")
def _opening_month(match: re.Match[str], text: Text, today: date) -> Yearly | None:
    """The first month of a range, which may be one that is no date alone."""
    if "and" in text.folded[match.end() : match.end() + 4] and not text.before(
        match.start(), _INTRODUCED
    ):
        return None  # "April and June are sisters"
    return lambda year: months_from(year, _MONTHS[match["month"]])


@rule(words.SEASONS, rf"{START}(?P<season>{any_of(words.SEASONS)}){END}{_THEN_YEAR}")
def _season(match: re.Match[str], text: Text, today: date) -> Period | Yearly | None:
    first = words.SEASONS[match["season"]]
    if match["year"]:
        year = int(match["year"])
        # "Winter 2022" is said of both the winter that opens the year and the one that closes it.
        return months_from(year, 0, 15) if first == 12 else months_from(year, first, 3)
    lead = text.before(match.start(), _PLACED) or text.before(match.start(), _OVER_THE)
    if not lead or match["season"] == "estate" or not text.after(match.end(), _SEASON_END):
        return None
    if match["season"] == "fall" and lead[0].startswith(("after", "before", "since")):
        return None
    return lambda year: months_from(year, first, 3)


@rule([DIGIT], rf"{START}(?:q(?P<quarter>[1-4])|h(?P<half>[12]))(?:[ /-]| of ){_YEAR}{END}")
def _quarter(match: re.Match[str], text: Text, today: date) -> Period:
    size = 3 if match["quarter"] else 6
    index = int(match["quarter"] or match["half"]) - 1
    return months_from(int(match["year"]), index * size + 1, size)


@rule(
    [DIGIT],
    rf"(?=[12]){_NUMBER_START}(?<![a-z]-){_YEAR}"
    rf"(?:(?P<decade>(?<=0)'?s)|{_TO}(?P<last>(?:19|20)[0-9]{{2}}))?{_NUMBER_END}(?![-/][0-9])"
    rf"|(?<=mid-)(?P<middle>(?:19|20)[0-9]{{2}}){END}",
)
def _year(match: re.Match[str], text: Text, today: date) -> Period | None:
    first = int(match["year"] or match["middle"])
    last = int(match["last"] or first)
    if match["decade"]:
        return months_from(first, 1, 120)
    if last < first or text.after(match.end(), _COUNTED):
        return None
    is_year = text.before(match.start(), _YEAR_LEAD) or (
        1900 <= first <= today.year + 30
        and (lead := text.before(match.start(), _WEAK_YEAR_LEAD))
        and (
            match["last"]
            or (lead[0] not in ("of ", "for ") and text.after(match.end(), _CLAUSE_END))
        )
    )
    return months_from(first, 1, 12 * (last - first + 1)) if is_year else None


@rule(
    [DIGIT],
    rf"(?=[12]){START}(?<![a-z]-){_YEAR}(?P<joint>[-/.])(?P<month>[01]?[0-9])"
    rf"(?:(?P=joint)(?P<day>{_DAY})(?:t[0-9:]{{5,8}}(?:\.[0-9]+)?(?:z|[+-][0-9:]{{4,5}})?)?)?"
    rf"{END}(?![-/.][0-9])",
)
def _iso_date(match: re.Match[str], text: Text, today: date) -> Period | None:
    year, month = int(match["year"]), int(match["month"])
    if text.before(match.start(), _VERSION):
        return None
    if match["day"]:
        return _day(year, month, int(match["day"]))
    is_month = match["joint"] == "-" and len(match["month"]) == 2 and 1 <= month <= 12
    return (
        months_from(year, month) if is_month and text.before(match.start(), _INTRODUCED) else None
    )


@rule(
    [DIGIT],
    rf"(?=[0-9]){_NUMBER_START}(?P<first>{_DAY})(?P<joint>[-/.])(?P<second>{_DAY})(?P=joint)"
    rf"{_YEAR}{END}(?![-/.][0-9])",
)
def _numeric_date(match: re.Match[str], text: Text, today: date) -> Period | None:
    first, second, year = int(match["first"]), int(match["second"]), int(match["year"])
    if text.before(match.start(), _VERSION):
        return None
    if second > 12:
        return _day(year, first, second)
    # With stops the day always comes first; 03/04/2023 could be either, so it is left alone.
    if first > 12 or first == second or match["joint"] == ".":
        return _day(year, second, first)
    return None


@rule(
    [CJK],
    r"(?<!\d)(?:(?P<year>[12１２]\d{3}) ?年 ?)?"
    r"(?:(?P<month>\d\d?|十[一二]?|[一二三四五六七八九]) ?月份?(?: ?(?P<day>\d\d?) ?[日号號])?"
    r"|(?(year)(?![前后後间間])|(?!)))",
)
def _cjk_date(match: re.Match[str], text: Text, today: date) -> Period | Yearly | None:
    if not (written := match["month"]):
        return months_from(int(match["year"]), 1, 12)
    month = (
        int(written) if written.isdecimal() else sum(map(words.CJK_NUMBERS.__getitem__, written))
    )
    if not 1 <= month <= 12:
        return None
    if match["day"]:
        return _dated(lambda year: _day(year, month, int(match["day"])), match["year"])
    return _dated(lambda year: months_from(year, month), match["year"])


RULES = (
    *(_day_and_month, _month_and_day, _month, _opening_month, _season, _quarter, _year),
    *(_iso_date, _numeric_date, _cjk_date),
)
