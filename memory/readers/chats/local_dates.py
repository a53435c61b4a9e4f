"""Dates as Takeout writes them in HTML: in the account's language, with a zone's abbreviation."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, tzinfo
from functools import cache

from dateparser.date import DateDataParser

from memory.readers.base import Reading

_CLOCK = re.compile(r"(?<![\d.])(\d\d?)[:.](\d\d)[:.](\d\d)(?![\d.])")
_HALF_DAY = re.compile(
    r"(\bp\.? ?m\b\.?|오후|下午|晚上|中午)|\ba\.? ?m\b\.?|오전|上午|凌晨|清晨", re.I
)
_ZONE = re.compile(r"(?:GMT|UTC)[+-][\d:]+|\b[A-Z]{2,5}\b")
_YEAR_FIRST = re.compile(r"(\d{4})\D{1,2}(\d\d?)\D{1,2}(\d\d?)")
_UP_TO_YEAR = re.compile(r"\w.*\d{4}")
# Abbreviations that dateparser lacks, or takes for another zone than Google means.
_ZONES = {"IST": "GMT+05:30", "OEZ": "EET", "OESZ": "EEST", "TRT": "GMT+03:00"}
_MOST_MISSES = 3
"""A day that no language fits takes seconds to give up on."""


class LocalDates:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._days: dict[str, date | None] = {}
        self._misses = 0
        # Where the month comes first, Google writes it as a word.
        self._parser = DateDataParser(
            settings={"DATE_ORDER": "DMY", "STRICT_PARSING": True, "PARSERS": ["absolute-time"]},
            try_previous_locales=True,
        )

    def read(self, line: str) -> datetime | None:
        line = " ".join(line.split())
        clocks = list(_CLOCK.finditer(line))
        with suppress(ValueError):
            if clocks and (day := self._day(line.replace(clocks[-1][0], ""))):
                hour, minute, second = map(int, clocks[-1].groups())
                if half := _HALF_DAY.search(line):
                    hour = hour % 12 + 12 * bool(half[1])
                return datetime.combine(day, time(hour, minute, second), self._zone(line))
        self._reading.warn("Some dates could not be read. Choose JSON in Takeout to keep them.")
        return None

    def _day(self, line: str) -> date | None:
        if numbers := _YEAR_FIRST.match(line):
            return date(*map(int, numbers.groups()))
        if not (words := _UP_TO_YEAR.search(_ZONE.sub("", _HALF_DAY.sub("", line)))):
            return None
        if words[0] not in self._days and self._misses < _MOST_MISSES:
            found = self._parser.get_date_data(words[0]).date_obj
            self._days[words[0]] = found.date() if found else None
            self._misses = 0 if found else self._misses + 1
        return self._days.get(words[0])

    def _zone(self, line: str) -> tzinfo:
        name = "".join(_ZONE.findall(_HALF_DAY.sub("", line))[-1:])
        in_china = name == "CST" and "年" in line
        if zone := _named_zone("GMT+08:00" if in_china else _ZONES.get(name, name)):
            return zone
        self._reading.warn(f'The time zone "{name}" is not known, so its times are taken as UTC.')
        return UTC


@cache
def _named_zone(name: str) -> tzinfo | None:
    found = DateDataParser(languages=["en"]).get_date_data(f"2020-01-01 12:00 {name}").date_obj
    return found.tzinfo if found else None
