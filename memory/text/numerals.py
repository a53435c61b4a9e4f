"""The values of the numbers in a text, written in digits or in English words."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

_CARDINALS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {
    **{word: value for value, word in enumerate(_CARDINALS.split())},
    **{word: value for value, word in enumerate(_ORDINALS.split())},
    **{word: 10 * tens for tens, word in enumerate(_TENS.split(), start=2)},
    **{word[:-1] + "ieth": 10 * tens for tens, word in enumerate(_TENS.split(), start=2)},
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "bn": 10**9}

_UNIT = "|".join([*_CARDINALS.split()[1:10], *_ORDINALS.split()[1:10]])
_SCALE = "|".join(_SCALES)
_BELOW_100 = rf"(?:(?:{_TENS.replace(' ', '|')})[ -](?:{_UNIT})|{'|'.join(_SMALL)})\b"
_NUMBER = re.compile(
    rf"""
      (?P<digits>\d{{1,3}}(?:\ \d{{3}}){{1,8}}(?![.,]?\d)|\d+(?:[.,']\d+)*)
      (?:\ (?P<scale>{_SCALE})\b|(?P<short>k|m|bn)\b)?
    | \b(?:{_BELOW_100}|(?=(?:{_SCALE})\b))
      (?:[ -]?(?:{_SCALE})\b(?:(?:\ and)?\ {_BELOW_100})?){{0,6}}
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# A thousands separator, and the decimal mark that goes with it.
_STYLES = ((",", "."), (".", ","), ("'", "."), (" ", ","))
_LONGEST = 28
"""The digits that a Decimal holds exactly."""

Reading = frozenset[Decimal | str]


class Numeral(NamedTuple):
    start: int
    stop: int
    readings: list[Reading]
    """What it may mean: "1 200" is one number or two, and "1.200" is 1200 or 1.2."""


def find_numerals(text: str) -> Iterator[Numeral]:
    for match in _NUMBER.finditer(text):
        if match["digits"]:
            yield Numeral(*match.span(), _read_digits(match))
        elif match[0]:
            yield Numeral(*match.span(), [frozenset({_read_words(match[0].lower())})])


def _read_digits(match: re.Match[str]) -> list[Reading]:
    digits = match["digits"]
    if len(digits) > _LONGEST:
        return [frozenset({digits})]
    values = {value for style in _STYLES if (value := _value(digits, *style)) is not None}
    # "1,200" is taken the English way alone.
    if (english := _value(digits, *_STYLES[0])) is not None and "," in digits:
        values = {english}
    factors = [_SCALES[match["scale"].lower()]] if match["scale"] else [1]
    if match["short"]:
        factors.append(_SHORT_SCALES[match["short"].lower()])
    readings: list[Reading] = [frozenset({each * by}) for each in values for by in factors]
    if " " in digits or not values:
        readings.append(frozenset(map(Decimal, re.findall(r"\d+", digits))))
    return readings


def _value(digits: str, separator: str, mark: str) -> Decimal | None:
    whole, _, fraction = digits.partition(mark)
    is_grouped = re.fullmatch(
        rf"\d+|[1-9]\d{{0,2}}(?:[{separator}]\d{{2,3}})*[{separator}]\d{{3}}", whole
    )
    if not is_grouped or (fraction and not fraction.isdigit()):
        return None
    return Decimal(f"{whole.replace(separator, '')}.{fraction}")


def _read_words(phrase: str) -> Decimal:
    total = group = 0
    for word in re.findall("[a-z]+", phrase):
        if word not in _SCALES:
            group += _SMALL.get(word, 0)
        elif _SCALES[word] < 1000:
            group = (group or 1) * _SCALES[word]
        else:
            total, group = total + (group or 1) * _SCALES[word], 0
    return Decimal(total + group)
