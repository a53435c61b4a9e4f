"""Going on from the best hits, along edges and by the words that they share with others."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from memory.graph.links import Kind, Link
from memory.graph.walking import spread
from memory.index.layout import TERMS
from memory.models import Memory
from memory.ranking import weights
from memory.ranking.hops import Neighbours, Step, echoes, follow, keep_first
from memory.reading.scope import Scope
from memory.recall.matching import Scored
from memory.shapes import Via
from memory.text.frequency import zipf
from memory.text.terms import keywords
from memory.text.words import read_words

# Similar memories and neighbouring turns are among the candidates already.
_BRIDGES: tuple[Kind, ...] = ("entity", "wiki", "cause", "nest")
_LEAST_WEIGHT = 0.1
_MOST_REACHED = 60
_THREAD = list(weights.TERMS).index("thread")


class Hopped(NamedTuple):
    scored: Scored
    """With a row for each memory that was reached."""
    lifts: np.ndarray
    vias: dict[int, Via]
    """By primary key, for those that plain recall would not have given."""


def hop(
    scope: Scope, plain: Scored, rescore: Callable[[Iterable[int]], Scored], *, hops: int, k: int
) -> Hopped:
    """`rescore` scores the candidates again, together with some more memories."""
    best = plain.ids[plain.order()].tolist()
    seeds = {pk: 1 / place for place, pk in enumerate(best[: weights.ECHO_SEEDS], 1)}
    reached, links, _ = spread(scope, seeds, hops, _BRIDGES, least=_LEAST_WEIGHT)
    new = sorted(reached.keys() - best, key=lambda pk: (-reached[pk], pk))[:_MOST_REACHED]
    scored = rescore(new) if new else plain
    rows = {pk: row for row, pk in enumerate(scored.ids.tolist())}
    named = Memory.objects.filter(pk__in=rows)
    seed_rows = np.array([rows[pk] for pk in seeds])
    texts = dict(named.filter(pk__in=seeds).values_list("pk", "text"))
    rarity = _rarity(texts[pk][slice(*scored.spans[rows[pk]])] for pk in seeds)
    cards, totals = scored.evidence.cards, scored.parts.sum(axis=1)

    echo, sources = echoes(
        _has(scored, rarity), np.array([*rarity.values()]), cards["slot"], seed_rows
    )
    # The rest of an answer is usually in another conversation, so this one earns nothing.
    scores = keep_first(totals + echo - scored.parts[:, _THREAD], seed_rows[0])
    words = scored.evidence.words * scored.evidence.word_weights
    # Turns share names in passing, and a name from the question is no bridge to anything new.
    by_the_way = (cards["message"] > 0) | (scored.evidence.exact > 0)
    starts = seed_rows[: weights.CHAINS].tolist()
    scores, steps = follow(scores, starts, words, _neighbours(links, rows), by_the_way, hops)

    steps = {
        row: Step(each, "words") for row, each in enumerate(sources.tolist()) if each >= 0
    } | steps
    uids = dict(named.values_list("pk", "uid"))
    vias = {
        pk: Via(id=uids[int(scored.ids[steps[row].source])], kind=steps[row].kind)
        for pk, row in rows.items()
        if row in steps and pk not in best[:k]
    }
    return Hopped(scored, scores - totals, vias)


def _rarity(texts: Iterable[str]) -> dict[int, float]:
    """Each term of the texts, by how uncommon its word is in the language."""
    rarity = {}
    for text in texts:
        words, language = read_words(text)
        for keyword in keywords(words, [language]):
            below = weights.EVERYDAY_ZIPF - zipf(text[keyword.start : keyword.stop].lower())
            rarity[keyword.terms[0]] = min(max(below, 0), weights.MOST_RARITY) ** 2
    return rarity


def _has(scored: Scored, terms: dict[int, float]) -> np.ndarray:
    held = (set(np.frombuffer(each, TERMS)["term"].tolist()) for each in scored.terms)
    return np.array([[term in each for term in terms] for each in held], float)


def _neighbours(links: list[Link], rows: dict[int, int]) -> Neighbours:
    found = defaultdict(list)
    for source, target, kind, weight in links:
        if source in rows and target in rows:
            found[rows[source]].append((rows[target], kind, weight))
            found[rows[target]].append((rows[source], kind, weight))
    return found
