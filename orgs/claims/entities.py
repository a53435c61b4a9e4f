"""The names that join claims, however each department spells them. No Django."""

import re
from collections.abc import Iterable
from functools import lru_cache

from memory.text.entities import MAX_ENTITIES, find_entities, is_common
from memory.text.terms import entity_term
from memory.text.words import fold

_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")
_COMPANY_FORM = re.compile(
    r"(?<=\w),? (?:gmbh|ltd|limited|inc|llc|llp|plc|corp|co|ag|ab|oy|bv|nv|sa|srl)\.?$"
)
_WORD = re.compile(r"\w[^\s\-‐‑–_./'’&,]*")
_BETWEEN = re.compile(r"[\s\-‐‑–_./'’&]")
_GAP = _BETWEEN.pattern + "{0,3}"
# "FS 220" is one code; "DHL 2026" is not.
_CODE_NUMBER = r" (?!(?:19|20)\d\d\b)\d{2,6}[A-Z]?\b(?![.,:]\d|%)"


@lru_cache(maxsize=1024)
def _plain(text: str) -> str:
    return _POSSESSIVE.sub("", fold(text))


@lru_cache(maxsize=1024)
def _squeezed(text: str) -> str:
    return _BETWEEN.sub("", _plain(text))


def words(name: str) -> list[str]:
    return _WORD.findall(_COMPANY_FORM.sub("", _plain(name)))


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """Without case, accents, possessives, spacing, hyphens or a company's legal form."""
    return "".join(words(name))


def term(name: str) -> int:
    return entity_term(key(name))


def shorter_terms(name: str) -> list[int]:
    """Of the name, and of each run of its words: "Brightwell" may be "Brightwell Clinics"."""
    whole = words(name)
    runs = (whole[start:stop] for stop in range(len(whole) + 1) for start in range(stop))
    return [entity_term("".join(run)) for run in runs]


@lru_cache(maxsize=1024)
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9]){_GAP.join(map(re.escape, key(name)))}(?![a-z0-9])")


def is_in(name: str, text: str) -> bool:
    # An answer tries each of its names on each of its claims, so most pairs must need no pattern.
    if not key(name) or key(name) not in _squeezed(text) or not _pattern(name).search(_plain(text)):
        return False
    # "Trust" and "US" are names only with their capitals.
    is_a_word = name.isalpha() and (len(name) < 4 or is_common(key(name)))
    return not is_a_word or name in text or name.upper() in text


def without(name: str, text: str) -> str:
    return _pattern(name).sub("", _plain(text))


def find(text: str, given: Iterable[str] = ()) -> list[str]:
    """Of the `given` ones only those in the text count: the rest are a memory's metadata."""
    distinct: dict[str, str] = {}
    for name in [*find_entities(text), *given]:
        is_letters = name.isalpha() and name.isupper()
        code = re.search(rf"\b{name}{_CODE_NUMBER}", text) if is_letters else None
        whole = code[0] if code else name
        if is_in(whole, text):
            distinct.setdefault(key(whole), whole)
    return list(distinct.values())[:MAX_ENTITIES]
