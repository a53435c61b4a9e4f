"""One spelling for every width, space, dash and script of digits, and the way back to offsets."""

import html
import re
import unicodedata
from bisect import bisect_right
from functools import lru_cache

from marketplace.scan.findings import Span

_UNUSUAL = re.compile(r"[^\n -~]")
# As YAML, JSON, Markdown, HTML and addresses write a character. A skill's front matter is YAML.
ESCAPE = re.compile(
    r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|[nrt@._*+()-])"
    r"|&(?:#[0-9]{1,6}|#x[0-9a-fA-F]{1,5}|[a-zA-Z]{2,8});|%(?:20|2[bB])"
)
_UNUSUAL_OR_ESCAPED = re.compile(f"{_UNUSUAL.pattern}|{ESCAPE.pattern}")
_LIKE = {"−": "-", "ー": "-", "·": ".", "・": ".", "。": "."}


class Plain:
    def __init__(self, original: str, *, unescape: bool = False) -> None:
        self._dropped: list[int] = []
        self.text = (_UNUSUAL_OR_ESCAPED if unescape else _UNUSUAL).sub(self._replace, original)

    def original(self, span: Span) -> Span:
        start, last = span[0], span[1] - 1
        before = self._dropped
        return start + bisect_right(before, start), last + bisect_right(before, last) + 1

    def _replace(self, match: re.Match[str]) -> str:
        written = match[0]
        char = written if len(written) == 1 else _unescaped(written)
        if len(char) != 1:
            return written
        plain = _plain(char)
        place = match.start() - len(self._dropped) + len(plain)
        self._dropped += [place] * (len(written) - len(plain))
        return plain


def _unescaped(escape: str) -> str:
    if escape[0] == "&":
        return html.unescape(escape)
    if escape[0] == "%":
        return chr(int(escape[1:], 16))
    if len(escape) > 2:
        return chr(int(escape[2:], 16))
    return {"n": "\n", "r": " ", "t": " "}.get(escape[1], escape[1])


@lru_cache(4096)
def _plain(char: str) -> str:
    """One character, or none for what is not seen."""
    category = unicodedata.category(char)
    if char.isspace():
        return "\n" if char == "\n" else " "
    if category in ("Cf", "Cc") or "\ufe00" <= char <= "\ufe0f":
        return ""
    if category == "Nd":
        return str(unicodedata.decimal(char))
    if category == "Pd":
        return "-"
    # A footnote's mark is no digit of the number before it.
    narrow = char if category == "No" else unicodedata.normalize("NFKC", char)
    return _LIKE.get(narrow, narrow) if len(narrow) == 1 else char
