"""Finds the names in a text by their shape, with no model.

A capital marks a name, except where a sentence opens. There a word is a name unless it is a common
word, is built like one, or is followed as one would be. The word lists are in entity_words.txt.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from importlib.resources import files
from typing import NamedTuple

from memory.text.dates import words as time_words
from memory.text.dates.words import phrases

MAX_ENTITIES = 32
MAX_ENTITY_CHARS = 80
MAX_NAME_WORDS = 7

_LISTS = {
    name: frozenset(listed.split())
    for name, listed in re.findall(
        r"# (\w+):.*\n([^#]+)", (files("memory.text") / "entity_words.txt").read_text("utf-8")
    )
}
_FUNCTION_WORDS, _COMMON_WORDS = _LISTS["function"], _LISTS["common"]
_CALENDAR = frozenset(
    {*time_words.MONTHS, *time_words.WEEKDAYS, *(f"{day}s" for day in time_words.WEEKDAYS)}
    | {*time_words.SHORT_MONTHS, *time_words.SHORT_WEEKDAYS}
) - phrases("jan sun mars julio mei mayo avril augustus janeiro domingo")
_NO_NAMES = _LISTS["never"] | _LISTS["titles"]

# Each ending, and what the stem lost to it.
_ENDINGS = (
    *[("s", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e")],
    *[("ly", ""), ("ily", "y"), ("est", ""), ("ers", ""), ("ers", "e")],
)
_INFLECTED = re.compile(r"(.+(?:[sxo]|[cs]h))es|(.+(.))\3(?:ed|ing|est)")
_DERIVED = re.compile(
    r".{3}(?:[ts]ions?|ments?|ness|ities|ity|ship|ology|ical|ful|less|ous|[ai]ble|[ai]tive|ional|ize|ism"
    r"|(?:al|ent|ant|ous|ive|ful|ing|ed|te)ly|[^j]ings?|[^mr]ed|[eiou]red)$"
)
_PREFIX = re.compile(r"^(?:un|non|over|under|mis|dis)(?=.{5})")
_CRY = re.compile(r"(.)\1\1|^(?:[ah]{3,}|[hm]{2,}|aw+|o+h+)$")
_GERMAN_ARTICLE = re.compile(
    r"d(?:er|ie|as|e[mns])|(?:[kmds]?ein|ihr|unser)(?:e[mnrs]?)?|im|zu[mr]"
)
_GERMAN_NOUN = re.compile(r"(?:ung|heit|keit|schaft|tion|tät|nis)(?:en)?$")
_GERMAN_NAME_LEADS = _LISTS["titles"] | phrases("namens heißt heiße in aus nach bei")

_UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTERS = rf"[^\W{_UNSPACED}]++[\u0300-\u036f]*+"
# Plain lower-case words, most of any text, are passed over in one step and make no token.
_TOKEN = re.compile(
    rf"""
      (?:\ ?[a-z]++(?:'[a-z]++)?(?=[ ,!?]|\.?$|\.\ ))+
    | (?P<marker>\[redacted:\w{{1,40}}\])
    | [a-z]{{2,12}}+://(?:[^\s/@]{{0,200}}+@)?(?:www\.)?(?P<host>[\w.-]*\w)?[^\s<>"){_UNSPACED}]*
    | (?P<email>[A-Za-z0-9][A-Za-z0-9_.+-]{{0,63}}+@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)+)
    | (?<![A-Za-z0-9&])(?P<handle>@[^\W\d][\w-]*+|\#(?:[^\W\d][\w-]*+|\d{{2,}}+))
    | [《「『](?P<title>[^\s《》「」『』\[][^《》「」『』。？！\n\[]{{0,30}}+)(?<!\s)[》」』]
    | (?P<word>{_LETTERS}(?:[-.'’&]?{_LETTERS})*(?:\+\+|\#(?!\w))?)
    """,
    re.VERBOSE,
)
_QUOTED = re.compile(
    r"""(?<!\w)(?:["“„«] ?([^"“”„«»\n\[]{2,60}+)["”“»]|['‘]([^'‘’\n\[]{2,60}+)['’])(?!\w)"""
)
_SPEECH = re.compile(r"(?:said|says|asked|replied|wrote|told \w+|[,:=\[({]) ?$")
_CLITIC = re.compile(r"['’](?:s|ll|d|ve|re|m)$|^(?:[lLdD]|dell|all|nell)['’](?=[AEIOUÉH][a-z])")
_MEASURE = re.compile(r"[\d.-]++(?:[a-zA-Z]{0,4}|(?<=-)[a-z-]+|[xhT][\d.-]+Z?)")
_IDENTIFIER = re.compile(r"[^\W_]_++[^\W_]|^[a-z]++[A-Z]|^\d{1,3}(?:\.\d{1,3}){3}$")
_NUMBER = re.compile(r"#?[A-Z]?\d[\d.-]*[A-Za-z]?")
_JOINT = re.compile(r" (?:(?P<of>of(?: the)?)|&|de(?:l| la)?|d[aiu]|dos|van(?: de[nr])?|von|bin) ")
_WORD_BEFORE = re.compile(r"(\w+)\.? ?\Z")
_WORD_AFTER = re.compile(r" ([\w']+)")
_MID_SENTENCE = re.compile(rf"(?:[\w,;&%)] |[/{_UNSPACED}，、]|\w \(|\w['’] )\Z")


class _Token(NamedTuple):
    kind: str
    written: str
    start: int
    end: int
    bare: str
    """As written, less a possessive or an elided article."""
    word: str
    """`bare` in lower case."""


def find_entities(text: str) -> list[str]:
    """The names, codes, addresses and titles in a text: in order, each once, at most 32."""
    distinct: dict[str, str] = {}
    for name in _Reader(text).names():
        if len(name) <= MAX_ENTITY_CHARS:
            distinct.setdefault(name.casefold(), name)
        if len(distinct) == MAX_ENTITIES:
            break
    return list(distinct.values())


def _tokens(text: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup
        if kind and kind != "marker" and len(written := match[kind]) <= MAX_ENTITY_CHARS:
            bare = written if written.isalnum() else _CLITIC.sub("", written)
            yield _Token(kind, written, *match.span(), bare, bare.lower().replace("’", "'"))


def is_common(word: str) -> bool:
    """Whether a lower-case word is on the lists, as it stands or inflected."""
    if word in _COMMON_WORDS or word in _FUNCTION_WORDS:
        return True
    if (match := _INFLECTED.fullmatch(word)) and (match[1] or match[2]) in _COMMON_WORDS:
        return True
    return any(
        word.endswith(ending) and word.removesuffix(ending) + lost in _COMMON_WORDS
        for ending, lost in _ENDINGS
    )


def _is_ordinary(word: str) -> bool:
    """Whether a word is common, or is built as common words and cries are."""
    stem = _PREFIX.sub("", word.split("-")[0])
    return any(map(is_common, {word, stem})) or bool(_DERIVED.search(word) or _CRY.search(word))


def _is_code(word: str) -> bool:
    if word.isalpha():
        return word[0].islower() and not word.islower()
    stem, _, extension = word.rpartition(".")
    if _IDENTIFIER.search(word) or (len(stem) > 1 and extension in _LISTS["extensions"]):
        return True
    has_digit = any(map(str.isdigit, word))
    return has_digit and any(map(str.isalpha, word)) and not _MEASURE.fullmatch(word)


class _Reader:
    """One pass over a text's tokens."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.is_shouted = text.isupper() and text.count(" ") > 2

    @cached_property
    def vocabulary(self) -> set[str]:
        return {word.strip(".,;:!?") for word in self.text.split()}

    @cached_property
    def is_german(self) -> bool:
        return len(self.vocabulary & _LISTS["german"]) > len(self.vocabulary & _LISTS["english"])

    def names(self) -> Iterator[str]:
        run: list[_Token] = []
        done = 0
        for token in _tokens(self.text):
            if token.start < done:
                continue
            if label := self._label_of(token):
                run = run[:-1] if run and run[-1].written == label else run
                whole: str | None = f"{label} {token.written.lstrip('#')}"
            elif token.kind != "word":
                whole = token.written
            elif whole := self._title_at(token):
                done = token.start + len(whole)
            elif _is_code(token.bare):
                whole = token.bare.removeprefix("www.")
            elif not self._is_capitalised(token):
                continue
            if run and (whole or not self._continues(run[-1], token)):
                yield from self._name_in(run)
                run = []
            if whole:
                yield whole
            else:
                run.append(token)
        yield from self._name_in(run)

    def _before(self, position: int, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.search(self.text, max(0, position - 14), position)

    def _word_before(self, token: _Token) -> str:
        return match[1].lower() if (match := self._before(token.start, _WORD_BEFORE)) else ""

    def _word_after(self, token: _Token) -> str:
        return match[1] if (match := _WORD_AFTER.match(self.text, token.end)) else ""

    def _opens_sentence(self, token: _Token) -> bool:
        if _MID_SENTENCE.search(self.text, max(0, token.start - 3), token.start):
            return False
        return self._word_before(token) not in _LISTS["titles"]

    def _label_of(self, token: _Token) -> str | None:
        """The word, such as "Room", that makes a name of this number."""
        lead = _NUMBER.fullmatch(token.written) and self._before(token.start, _WORD_BEFORE)
        if not lead or "." in lead[0] or lead[1].lower() not in _LISTS["labels"]:
            return None
        is_count = self._word_after(token) in time_words.UNITS or (
            lead[1] == "order" and len(token.written) < 3
        )
        return None if is_count else lead[1]

    def _title_at(self, token: _Token) -> str | None:
        """The short quotation that opens here, unless it is somebody's speech."""
        if not token.start or not token.written[0].isupper():
            return None
        opening = token.start - 1 - self.text.endswith("« ", 0, token.start)
        if not (match := _QUOTED.match(self.text, opening)) or self._before(opening, _SPEECH):
            return None
        title = (match[1] or match[2]).rstrip().rstrip(".,").rstrip()
        is_plain = title.lower() in _FUNCTION_WORDS or title.lower() in _CALENDAR
        return (
            None if is_plain or title[-1] in "?!" or title.count(" ") >= MAX_NAME_WORDS else title
        )

    def _is_capitalised(self, token: _Token) -> bool:
        if not token.bare[:1].isupper() or token.word in _NO_NAMES:
            return False
        if token.bare.isupper() and len(token.bare) > 1:
            # Capitals for emphasis make no acronym, though "US" and "IT" are ones.
            is_emphasis = is_common(token.word) and token.word not in ("us", "it", "who")
            return not (is_emphasis or self.is_shouted)
        return True

    def _continues(self, last: _Token, token: _Token) -> bool:
        if last.written.endswith(("'s", "’s")) or token.word in _CALENDAR:
            return False
        gap = self.text[last.end : token.start]
        if gap == ". ":
            is_short = len(last.word) == 1 or last.word in ("st", "mt")
            return is_short and (len(token.word) == 1 or not is_common(token.word))
        if joint := _JOINT.fullmatch(gap):
            return last.word in _LISTS["of"] if joint["of"] else not self.is_german
        return gap == " "

    def _name_in(self, run: list[_Token]) -> Iterator[str]:
        """The name left in a run once the words capitalised by grammar alone are dropped."""
        if len(run) > MAX_NAME_WORDS:
            return  # a heading
        for index, token in enumerate(run):
            if self._begins_name(token, alone=token is run[-1]):
                if len(token.word) > 1 or index < len(run) - 1:
                    yield _CLITIC.sub("", self.text[token.start : run[-1].end])
                return

    def _begins_name(self, token: _Token, *, alone: bool) -> bool:
        word = token.word
        if word in _CALENDAR:
            # "April Okafor" is a person; "June" alone is taken for the month.
            return not alone and word in ("april", "june", "august")
        if not token.bare[1:].islower() and len(word) > 1 and "-" not in word:
            return True
        if len(word) == 1:
            return self.text.startswith(".", token.end)
        if word in _FUNCTION_WORDS or word.endswith("n't"):
            # "Will", "Los Angeles" and "Al", against "The" and "My" in a title.
            is_ambiguous = word in ("will", "los", "las", "la", "el", "al", "le", "de", "di")
            return is_ambiguous and not self._opens_sentence(token)
        if self.is_german:
            return self._begins_german_name(token, alone=alone)
        if not self._opens_sentence(token):
            return True
        if alone:
            return self._is_opening_name(token)
        is_opener = word in _LISTS["openers"] or word in _LISTS["of"]
        return is_opener or not _is_ordinary(word)

    def _is_opening_name(self, token: _Token) -> bool:
        word = token.word
        if _is_ordinary(word) or word in self.vocabulary:
            return False
        # "Whisk the eggs" gives an order, and "Otters are shy" speaks of a kind.
        following = self._word_after(token) if token.bare == token.written else ""
        is_plural = word.endswith("s") and following in ("are", "were", "have", "do", "don't")
        return not is_plural and following not in _LISTS["objects"]

    def _begins_german_name(self, token: _Token, *, alone: bool) -> bool:
        """Every German noun has a capital, so a name needs more: a cue, or no article."""
        if _GERMAN_NOUN.search(token.word):
            return False
        if self._opens_sentence(token):
            is_plural = self._word_after(token).endswith(("en", "sind"))
            return not alone or (not is_plural and self._is_opening_name(token))
        before = self._word_before(token)
        return before in _GERMAN_NAME_LEADS or not (alone or _GERMAN_ARTICLE.fullmatch(before))
