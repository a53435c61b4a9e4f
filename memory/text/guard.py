"""The guard: a model may remove or rephrase, but not add a name, number or code of its own.

In doubt it objects. A text refused wrongly is kept for review; one passed wrongly is believed.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

import regex
import wordfreq

from memory.text.dates.words import MONTHS, WEEKDAYS
from memory.text.entities import find_entities, is_common
from memory.text.numerals import find_numerals
from memory.text.stopwords import NAMES_TOO, STOP_WORDS
from memory.text.words import fold

FUNCTION_WORD_ZIPF = 6
"""A script without capitals hides its names, so only words this frequent may be new in it."""

_CASELESS_LANGUAGES = ("ar", "bn", "fa", "he", "hi", "ja", "ko", "ta", "ur", "zh")
_LONGEST_FUNCTION_WORD = 4
# More often a pronoun or a turn of phrase than a count.
_NOT_COUNTS = frozenset({"one", "first", "second", "third", "zero"})
_NOT_NAMES = frozenset({"i", "ok", "mr", "mrs", "ms", "dr", "prof"})
_ABBREVIATIONS = frozenset({"e.g", "i.e", "a.m", "p.m", "n/a"})
_ORDINAL_ENDINGS = frozenset({"st", "nd", "rd", "th"})
# Advice opens with words that everyday talk lacks. They are listed, since their endings are those
# of names too: Louise, Colgate, Spotify, Walker.
_ADVICE = """
    accelerate aggregate allocate anticipate benchmark bigger centralise cheaper consolidate
    coordinate decouple defer delegate deprecate distribute diversify earlier easier eliminate err
    escalate faster fewer hedge incremental isolate larger mature maximise minimise mitigate offload
    opt optimise outsource postpone premature prioritise proven quantify rationale reassess
    reconsider reevaluate replicate revert sacrifice safer simpler slower smaller standardise
    streamline substitute tolerate unify utilise
"""
_OPENERS = frozenset(_ADVICE.split()).union(*STOP_WORDS.values()) - NAMES_TOO

_BY_CHARACTER = r"\p{Han}\p{Hangul}"
_BY_RUN = r"\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}_]--[{_BY_CHARACTER}{_BY_RUN}\p{{Hiragana}}]]"
_WORD = regex.compile(rf"{_LETTER}+", regex.V1)
_TOKEN = regex.compile(
    rf"""(?P<characters>[{_BY_CHARACTER}]+) | (?P<run>[{_BY_RUN}]+)
    | (?:(?<![^\s(`"'])(?:--?(?=[a-z])|[@#$](?=\p{{L}})|[~.]*/))?
      {_LETTER}+(?:(?:://|::|[-./:@\\=]){_LETTER}+)*(?:\+\+|\#(?!\w)|\(\))?""",
    regex.V1 | regex.VERBOSE,
)
_BACKTICKED = regex.compile(r"`([^`\n]+)`")
# Two numbers, or a number and its unit or noun: 3-5, 10ms, 30-day.
_QUANTITY = regex.compile(r"\d+(?:\.\d+)*?(?:-\d+(?:\.\d+)?)?(?P<unit>\p{L}{1,4})?(?:-\p{L}+)*")
_PROSE = regex.compile(r"[\p{L}\p{M}]+(?:-[\p{L}\p{M}]+)*")
_CAPITAL = regex.compile(r"[\p{Lu}\p{Lt}]")
_OPENING = regex.compile(
    r"(?r)(?:\A|[\n.!?:…。])(?<!\b(?:Mrs?|Ms|Dr|Prof|St|e\.g|i\.e|vs)\.)[^\w\n,;]{0,8}\Z"
)
_FOLLOWING = regex.compile(r" \p{Ll}+|'s")
_NOT_CONTENT = regex.compile(r"\[redacted:\w{1,40}\]|^ *\d[.)](?= )", regex.MULTILINE)
_INVISIBLE = regex.compile(r"\p{Cf}")
_OTHER_DIGIT = regex.compile(r"[^\D0-9]")

_Span = tuple[int, int]


def invented(output: str, inputs: Sequence[str]) -> list[str]:
    """The output's names, numbers and code-like tokens that no input has, each once, in order."""
    source = _Source(_plain("\n".join(inputs)))
    text = _NOT_CONTENT.sub(lambda match: "\0" * len(match[0]), _plain(output))
    found: dict[str, str] = {}
    reported = 0
    for start, stop in sorted(_additions(text, source), key=lambda span: (span[0], -span[1])):
        if start >= reported:
            found.setdefault(fold(text[start:stop]), text[start:stop])
            reported = stop
    return list(found.values())


def _plain(text: str) -> str:
    """One spelling for widths, apostrophes and every script's digits."""
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).replace("’", "'")
    return _OTHER_DIGIT.sub(lambda match: str(unicodedata.decimal(match[0], match[0])), text)


class _Source:
    def __init__(self, text: str) -> None:
        self.text = fold(text)
        self.tokens = {fold(match[0]) for match in _TOKEN.finditer(text)}
        self.words = {fold(word) for word in _WORD.findall(text)}
        # "10GB" also gives "GB", and "order_service" both of its words.
        self.words.update(regex.findall(r"[\p{L}\p{M}]+", " ".join(self.words)))
        self.characters = set(text)
        self.values = {
            value for each in find_numerals(text) for reading in each.readings for value in reading
        }

    def has_word(self, word: str) -> bool:
        word = fold(word)
        return not self.words.isdisjoint({word, f"{word}s", word.removesuffix("s")})

    def has_code(self, code: str) -> bool:
        """Whether it stands in an input, alone or as whole parts of a longer code."""
        code = fold(code)
        if code in self.tokens:
            return True
        code = code.removesuffix("()")
        whole = rf"(?<![a-z0-9])(?<!\d\.)v?{re.escape(code)}(?![a-z0-9]|\.\d)"
        return code in self.text and re.search(whole, self.text) is not None


def _additions(text: str, source: _Source) -> Iterator[_Span]:
    for match in _BACKTICKED.finditer(text):
        if fold(match[1]) not in source.text and "\0" not in match[1]:
            yield match.span(1)
    for start, stop, readings in find_numerals(text):
        is_known = any(reading <= source.values for reading in readings)
        if not (is_known or text[start:stop].lower() in _NOT_COUNTS):
            yield start, stop
    for token in _TOKEN.finditer(text):
        if token["characters"]:
            yield from _new_characters(token, source)
        elif token["run"]:
            if fold(token[0]) not in source.text and token[0] not in source.tokens:
                yield token.span()
        elif not source.has_code(token[0]):
            yield from _additions_in(token, source)


def _additions_in(token: regex.Match[str], source: _Source) -> Iterator[_Span]:
    if _is_code(token[0], source):
        yield token.span()
        return
    for word in _WORD.finditer(token.string, *token.span()):
        if word[0][0].isalpha() and not source.has_word(word[0]) and _may_be_name(word):
            yield word.span()


def _is_code(token: str, source: _Source) -> bool:
    if _PROSE.fullmatch(token):
        return False
    if quantity := _QUANTITY.fullmatch(token):
        unit = (quantity["unit"] or "").lower()
        is_scale = unit in ("k", "m", "bn")
        is_plain = not unit or is_scale or unit in _ORDINAL_ENDINGS or source.has_word(unit)
        return token.count(".") > 1 + token.count("-") or not is_plain
    # "read/write" and "top-10" are prose; their words and numbers are checked as such.
    parts = regex.split("[-/]", token.lower())
    is_pair = len(parts) == 2 and not (parts[0].isdigit() or token.isupper())
    is_prose = is_pair and all(part.isdigit() or is_common(part) for part in parts)
    return not (is_prose or token.lower() in _ABBREVIATIONS)


def _may_be_name(word: regex.Match[str]) -> bool:
    written, folded = word[0], fold(word[0])
    if written.lower() == written.upper():
        return written not in _function_words()
    if not _CAPITAL.search(written) or folded in _NOT_NAMES:
        return False
    if not _OPENING.search(word.string, max(word.start() - 16, 0), word.start()):
        return True
    if folded in MONTHS or folded in WEEKDAYS or _CAPITAL.search(written, 1):
        return True
    # Grammar gave it its capital, so it is judged by what it is and by the word after it.
    following = _FOLLOWING.match(word.string, word.end())
    opening = written + (following[0] if following else "")
    return folded not in _OPENERS and bool(find_entities(opening))


def _new_characters(token: regex.Match[str], source: _Source) -> Iterator[_Span]:
    """The stretches of Chinese, kanji or Korean that come from no input and no function word."""
    run = token[0]
    is_new = [character not in source.characters for character in run]
    for start in range(len(run)):
        for stop in range(start + 1, min(start + _LONGEST_FUNCTION_WORD, len(run)) + 1):
            if any(is_new[start:stop]) and run[start:stop] in _function_words():
                is_new[start:stop] = [False] * (stop - start)
    for stretch in regex.finditer(b"\1+", bytes(is_new)):
        yield token.start() + stretch.start(), token.start() + stretch.end()


@cache
def _function_words() -> frozenset[str]:
    # A list has a band for each hundredth of a Zipf point, from 9 down.
    bands = (9 - FUNCTION_WORD_ZIPF) * 100
    words = frozenset(
        word
        for language in _CASELESS_LANGUAGES
        for band in wordfreq.get_frequency_list(language, "small")[:bands]
        for word in band
    )
    wordfreq.get_frequency_list.cache_clear()
    return words - set("二三四五六七八九十百千万两")
