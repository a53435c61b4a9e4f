"""What a memory gives to labels, and what a topic has of it: weighted phrases, and names.

A topic's wording is pooled from its members' or its children's, so labelling reads no text.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

import orjson
import regex

from memory.text.words import fold
from memory.tree.phrases import LONGEST, find_phrases, is_chatty, rarity, stems_of

READ_CHARS = 3000
SMALL_TALK = "small talk"
"""The phrase of a message that is about nothing, so that a topic of such is called so."""

_OF_A_MEMORY = 30
_OF_A_TOPIC = 100
_NAMES = 20
_HEADING = 1.5
_LEAST_SUBSTANCE = 0.7
_HEADINGS = regex.compile(r"\s+[>›»/|]\s+|[,:;] ")
_NUMBERING = regex.compile(r"^[\d.\s]+(?=\D)")
_CAPITALISED = regex.compile(r"\p{Lu}[\p{L}\p{M}]*")


class Wording(NamedTuple):
    phrases: dict[str, float]
    names: dict[str, float]


def read_wording(stored: str) -> Wording:
    return Wording(*orjson.loads(stored))


def capitalised_words(text: str) -> set[str]:
    return {fold(word) for word in _CAPITALISED.findall(text)}


def wording_of(
    text: str, title: str | None, entities: Sequence[str], speakers: Set[str], *, is_said: bool
) -> str:
    names = [name for name in entities if len(name) <= LONGEST and fold(name) not in speakers]
    as_names = {name.lower(): name for name in names}
    weights: dict[str, float] = {}
    for found, weight in find_phrases(text, speakers, is_said=is_said):
        written = as_names.get(found, found)
        # Saying it again counts for a little.
        before = weights.get(written, 0)
        weights[written] = min(max(before, weight) + 0.25 * min(before, weight), _HEADING)
    for heading in _HEADINGS.split(title or ""):
        heading = _NUMBERING.sub("", " ".join(heading.split()))
        parts = list(find_phrases(heading, speakers, is_said=False))
        weights.update((written, max(weights.get(written, 0), 0.6)) for written, _ in parts)
        if parts and len(heading) <= LONGEST:
            weights[heading] = _HEADING
    phrases = {
        written: min(weight, _HEADING) for written, weight in _merged([weights.items()]).items()
    }
    substance = sum(weight * rarity(written) for written, weight in phrases.items())
    if is_said and substance < _LEAST_SUBSTANCE and is_chatty(text):
        phrases[SMALL_TALK] = 1
    return _stored(phrases, dict.fromkeys(names, 1), _OF_A_MEMORY)


def pooled(wordings: Sequence[str]) -> str:
    parts = [read_wording(each) for each in wordings]
    phrases = _merged(part.phrases.items() for part in parts)
    return _stored(phrases, _merged(part.names.items() for part in parts), _OF_A_TOPIC)


def _merged(parts: Iterable[Iterable[tuple[str, float]]]) -> dict[str, float]:
    """Inflections are added up, under the one that weighs most."""
    weights: dict[str, float] = {}
    for part in parts:
        for written, weight in part:
            weights[written] = weights.get(written, 0) + weight
    shown: dict[tuple[str, ...], str] = {}
    merged: dict[str, float] = {}
    for written in sorted(weights, key=weights.__getitem__, reverse=True):
        form = shown.setdefault(stems_of(written), written)
        merged[form] = merged.get(form, 0) + weights[written]
    return merged


def _stored(phrases: Mapping[str, float], names: Mapping[str, float], most: int) -> str:
    best = sorted(phrases, key=lambda written: -phrases[written] * rarity(written))[:most]
    kept = {written: round(phrases[written], 2) for written in best}
    return orjson.dumps([kept, dict(Counter(names).most_common(_NAMES))]).decode()
