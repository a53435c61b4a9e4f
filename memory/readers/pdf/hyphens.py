"""Joining lines, and the words that were broken at their ends."""

import re

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN = re.compile(r"([\w-]*\w)[-‐]$")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_AFTER_A_HANGING_HYPHEN = frozenset({"and", "or", "und", "oder", "bzw"})
_MOST_WORDS = 300_000
# On wordfreq's Zipf scale, where 3 is once in a million words.
_A_WORD = 2.2
_A_COMMON_WORD = 3.7


class Spelling:
    """How the document writes its words, which says whether a hyphen belongs to one."""

    def __init__(self) -> None:
        self._words: set[str] = set()

    def add(self, text: str) -> None:
        if len(self._words) < _MOST_WORDS:
            self._words.update(_WORD.findall(text.lower()))

    def join(self, lines: list[str]) -> str:
        text = ""
        for line in lines:
            text = self.attach(text, line)
        return text

    def attach(self, text: str, line: str, between: str = " ") -> str:
        if not text or text.endswith("\xad"):
            return text[:-1] + line
        if broken := text[-1] in "-‐" and _BROKEN.search(text[-60:]):
            rest = word[0] if (word := _WORD.match(line)) else ""
            if rest and self._is_one_word(broken[1], rest):
                return text[:-1] + line
            return text + " " * (rest in _AFTER_A_HANGING_HYPHEN) + line
        is_unspaced = _UNSPACED.match(text[-1]) and _UNSPACED.match(line)
        is_dash = text[-1] in "–—/" and text[-2:-1] != " "
        return text + ("" if between == " " and (is_unspaced or is_dash) else between) + line

    def _is_one_word(self, start: str, rest: str) -> bool:
        if not start[-1].isalpha() or (rest[0].isupper() and not (start + rest).isupper()):
            return False
        if f"{start}-{rest}".lower() in self._words:
            return False
        is_compound = "-" in start + rest
        start, rest = start.lower().rpartition("-")[2], rest.lower().partition("-")[0]
        if start + rest in self._words:
            return True
        if len(start) == 1 or rest in _AFTER_A_HANGING_HYPHEN:
            return False
        if "the" not in self._words:
            return True
        from wordfreq import zipf_frequency  # Slow to load, and most files never come here.

        if zipf_frequency(start + rest, "en") >= _A_WORD:
            return True
        are_words = min(zipf_frequency(part, "en") for part in (start, rest)) >= _A_COMMON_WORD
        return not (are_words and (is_compound or min(len(start), len(rest)) > 2))
