"""What the text around a number says of it."""

import re

from marketplace.scan.findings import Span

_REACH = 40
_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_YEAR = r"(?:19|20)\d\d"
_DATE = re.compile(
    rf"(?:{_YEAR}([-./]){_DAY}\1{_DAY}|{_DAY}([-./]){_DAY}\2{_YEAR}|{_YEAR} ?- ?{_YEAR})(?!\d)"
)
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_ADDRESS = re.compile(rf"{_OCTET}(?:\.{_OCTET}){{3}}(?!\.?\d)")


def words(pattern: str) -> re.Pattern[str]:
    """Whole words, in any case. An underscore or a digit ends one, as in `phone_2`."""
    return re.compile(rf"(?<![a-zà-ÿа-я])(?:{pattern})(?![a-zà-ÿа-я])", re.IGNORECASE)


def follows(cue: re.Pattern[str], text: str, start: int, reach: int = _REACH) -> bool:
    return cue.search(text, max(start - reach, 0), start) is not None


def opens_with_date_or_address(number: str) -> bool:
    return bool(_DATE.match(number) or _ADDRESS.match(number))


def digits_of(text: str) -> str:
    return re.sub(r"\D", "", text)


def merged(spans: list[Span]) -> list[Span]:
    whole: list[Span] = []
    for start, end in sorted(spans):
        if whole and start < whole[-1][1]:
            whole[-1] = whole[-1][0], max(end, whole[-1][1])
        else:
            whole.append((start, end))
    return whole
