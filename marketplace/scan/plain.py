"""One spelling for every width, space, dash and script of digits, and the way back to offsets."""

import re
import unicodedata
from bisect import bisect_right
from functools import lru_cache

from marketplace.scan.findings import Span

_UNUSUAL = re.compile(r"[^\n -~]")
_LIKE = {"−": "-", "ー": "-", "·": ".", "・": ".", "。": "."}


class Plain:
    def __init__(self, original: str) -> None:
        self._dropped: list[int] = []
        self.text = _UNUSUAL.sub(self._replace, original)

    def original(self, span: Span) -> Span:
        start, last = span[0], span[1] - 1
        before = self._dropped
        return start + bisect_right(before, start), last + bisect_right(before, last) + 1

    def _replace(self, match: re.Match[str]) -> str:
        plain = _plain(match[0])
        if not plain:
            self._dropped.append(match.start() - len(self._dropped))
        return plain


@lru_cache(4096)
def _plain(char: str) -> str:
    """One character, or none for what is not seen."""
    category = unicodedata.category(char)
    if char.isspace():
        return " "
    if category in ("Cf", "Cc") or "\ufe00" <= char <= "\ufe0f":
        return ""
    if category == "Nd":
        return str(unicodedata.decimal(char))
    if category == "Pd":
        return "-"
    # A footnote's mark is no digit of the number before it.
    narrow = char if category == "No" else unicodedata.normalize("NFKC", char)
    return _LIKE.get(narrow, narrow) if len(narrow) == 1 else char
