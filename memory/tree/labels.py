"""Naming topics by phrases that are frequent in them, and rare in their siblings and at large.

A label draws on its own topic's wording alone, so it never shows a word from elsewhere.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import count
from math import log1p

import regex

from memory.tree.nodes import Node
from memory.tree.phrases import rarity, stems_of
from memory.tree.wording import SMALL_TALK, read_wording

_THEMES = 8
_ENTITIES = 8
_PHRASES = 3
_LABEL_CHARS = 48
# A further phrase joins a label if it scores this share of the first.
_WORTH_ADDING = 0.3
# A pair replaces one of its words if it accounts for this share of that word's uses.
_MOSTLY_PAIRED = 0.45
_NAMELESS = "Other"
# Not "npm", "iPhone" or "package.json", which a capital would misspell.
_PLAIN_START = regex.compile(r"(?![b-df-hj-np-tv-xz]+\b)\p{Ll}+(?:[ ,:]|$)")

Stems = tuple[str, ...]


def label_children(parent: Node) -> None:
    """No two get the same label. The larger choose first."""
    wordings = {child: read_wording(child.wording) for child in parent.children}
    everywhere: dict[Stems, float] = defaultdict(float)
    for wording in wordings.values():
        for written, weight in wording.phrases.items():
            everywhere[stems_of(written)] += weight
    labels: set[str] = set()
    for child in sorted(parent.children, key=lambda each: -each.size):
        phrases, names = wordings[child]
        themes = _themes(phrases, child.size, everywhere, parent.size - child.size)
        child.themes, child.entities = list(themes), _most_named(names)
        child.label = next(each for each in _labels(themes) if each.casefold() not in labels)
        labels.add(child.label.casefold())


def label_top(top: Node) -> None:
    """A top is shown by its collection's name."""
    phrases, names = read_wording(top.wording)
    top.themes, top.entities = list(_themes(phrases, top.size, {}, 0)), _most_named(names)


def _themes(
    phrases: Mapping[str, float], size: int, everywhere: Mapping[Stems, float], others: int
) -> dict[str, float]:
    """The best phrases that share no word, with their scores."""
    scores = {}
    for written, weight in phrases.items():
        outside = max(everywhere.get(stems_of(written), 0) - weight, 0)
        lift = (weight / size) / ((outside + 1) / (others + 1) + 0.02)
        # What only one memory says is that memory's, not the topic's.
        support = weight / (weight + 1)
        scores[written] = (weight / size) ** 0.6 * log1p(lift) * support * rarity(written)
    ranked = sorted(scores, key=lambda written: -scores[written])
    themes: dict[str, float] = {}
    used: set[str] = set()
    for written in ranked:
        if len(themes) == _THEMES:
            break
        if used.isdisjoint(stems_of(written)):
            fuller = _in_full(written, ranked, phrases, used)
            themes[fuller] = scores[written]
            used.update(stems_of(fuller))
    return themes


def _in_full(word: str, ranked: list[str], weights: Mapping[str, float], used: set[str]) -> str:
    """The longer phrase that a word mostly comes in: "dance studio" for "studio"."""
    stems, least = set(stems_of(word)), _MOSTLY_PAIRED * weights[word]
    for other in ranked:
        more = set(stems_of(other))
        if weights[other] >= least and stems < more and used.isdisjoint(more):
            return other
    return word


def _labels(themes: Mapping[str, float]) -> Iterable[str]:
    """The best label, then ever less good ones."""
    best = max(themes.values(), default=0)
    chosen: list[str] = []
    for written, score in themes.items():
        fits = len(", ".join([*chosen, written])) <= _LABEL_CHARS
        is_aside = written == SMALL_TALK and score < best
        if len(chosen) < _PHRASES and fits and score >= _WORTH_ADDING * best and not is_aside:
            chosen.append(written)
    yield (label := _joined(chosen) or _NAMELESS)
    yield from (_joined([*chosen[: _PHRASES - 1], each]) for each in themes if each not in chosen)
    yield from (f"{label} ({number})" for number in count(2))


def _joined(phrases: list[str]) -> str:
    label = ", ".join(phrases).replace(f"{SMALL_TALK}, ", f"{SMALL_TALK}: ")
    return label[0].upper() + label[1:] if _PLAIN_START.match(label) else label


def _most_named(names: Mapping[str, float]) -> list[str]:
    return [name for name, _ in Counter(names).most_common(_ENTITIES)]
