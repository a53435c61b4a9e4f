"""The whole set that a list or count question asks for."""

import re
from collections.abc import Callable

import numpy as np

from core import limits
from memory.answers.finding import Found, find, is_message, plain
from memory.answers.items import distinct_items
from memory.answers.ordering import set_scores
from memory.answers.shapes import Gathered
from memory.reading.scope import Scope
from memory.shapes import Hit
from memory.text.words import fold
from memory.writing.identity import normalise

# With this many facts that use the category's own word, those that do not are something else.
_NAMED_KIND = 5
_NUMBERED_SHARE = 0.8
_INSTANCE = 0.25
_RELEVANT = 0.58
_TURN_SUPPORT = 0.3
_TURN_MARGIN = 3.0
_ORIGINAL = "NOT EXISTS (SELECT FROM memory_derivation d WHERE d.memory_id = m.id)"
_NOT = r"(?:\bnot|n['’]t|\bnever)\b(?: \w+){0,2} "
_LIGHT_VERBS = re.compile(r"receiv|record|logg|sav|own|kept|keep")


def gather(scope: Scope, query: str, *, k: int | None = None) -> Gathered:
    scope = originals(scope)
    return gather_from(scope, find(scope, query), k=k)


def originals(scope: Scope) -> Scope:
    """A profile or summary repeats its origins, which would then count twice."""
    return scope if "kinds" in scope.params else scope.where(_ORIGINAL)


def gather_from(scope: Scope, found: Found, *, k: int | None = None) -> Gathered:
    most = k or limits.GATHERED
    scores = set_scores(found)
    order = np.argsort(-scores, kind="stable")
    members = _Membership(found)
    chosen = members.among(found, scores)
    hits = [found.hits[place] for place in order if chosen[place]]
    size = len(hits)
    if k and any(map(is_message, found.hits[:1])):
        # In talk a set has no sharp edge, so whoever gives a number gets the next best too.
        hits = [found.hits[place] for place in order]
    else:
        page, seen = found, []
        while len(page.hits) == limits.HITS and len(hits) <= most and members.may_go_on(page):
            seen += [hit["id"] for hit in page.hits]
            rest = scope.where("m.uid <> ALL(%(seen)s)", seen=seen)
            page = find(rest, found.query, min_relevance=0)
            hits += [hit for hit, it in zip(page.hits, members.named(page), strict=True) if it]
        hits = _unrepeated(hits)
        size = len(hits)
    hits = hits[:most]
    return Gathered(
        hits=[plain(hit) for hit in hits],
        count=len(hits),
        items=distinct_items(found, hits),
        truncated=size > most,
        refusal=None if hits else found.refusal or "No memory is of the kind asked for.",
        warnings=found.warnings,
    )


class _Membership:
    """What makes a memory one of the set, judged from the first hits."""

    def __init__(self, found: Found) -> None:
        kind = self._of_kind(found)
        facts = kind & ~_each(found.hits, is_message)
        self._is_named_kind = bool(facts.sum() >= _NAMED_KIND)
        numbered = _each(found.hits, _has_number)[facts]
        # Among numbered invoices, "the invoice template" is not one.
        self._is_numbered = self._is_named_kind and numbered.mean() >= _NUMBERED_SHARE
        # A word narrows the set if some of the kind have it, or if it qualifies the noun.
        self._conditions = [
            column
            for column, word in enumerate(found.asked)
            if column != found.noun
            and not _LIGHT_VERBS.match(word.folded)
            and (found.has[kind, column].any() or word in found.asking.category)
        ]

    def among(self, found: Found, scores: np.ndarray) -> np.ndarray:
        named = self.named(found)
        if self._is_named_kind or not found.hits:
            return named
        is_turn = _each(found.hits, is_message)
        relevance = np.array([hit["relevance"] for hit in found.hits])
        like = found.support if found.noun is None else found.likeness[:, found.noun]
        if found.is_judged:
            facts = (like >= _INSTANCE) | ((found.support >= _INSTANCE) & (relevance >= 0.5))
            facts &= (relevance >= _RELEVANT) | (found.support >= _INSTANCE)
        else:
            facts = (relevance >= _RELEVANT) | (2 * found.has.sum(axis=1) > len(found.asked))
        turns = (found.support >= _TURN_SUPPORT) & (scores >= scores.max() - _TURN_MARGIN)
        return named | (found.about & found.in_time & np.where(is_turn, turns, facts))

    def named(self, found: Found) -> np.ndarray:
        """Those that have the question's own words."""
        named = self._of_kind(found)
        if self._is_numbered:
            named &= _each(found.hits, _has_number)
        for column in self._conditions:
            denial = re.compile(_NOT + re.escape(found.asked[column].folded))
            denied = np.array([bool(denial.search(fold(h["match"]))) for h in found.hits], bool)
            holds = found.has[:, column] & ~denied
            named &= ~holds if denial.search(fold(found.query)) else holds
        return named

    def may_go_on(self, page: Found) -> bool:
        """Whether members reach into the last of the hits, so that more may lie beyond."""
        return bool(self._of_kind(page)[-limits.HITS // 4 :].any() and self.named(page).any())

    @staticmethod
    def _of_kind(found: Found) -> np.ndarray:
        has = found.has.all(axis=1) if found.noun is None else found.has[:, found.noun]
        return np.asarray(found.about & found.in_time & has)


def _unrepeated(hits: list[Hit]) -> list[Hit]:
    """A later page brings the copies, in other spaces, that an earlier one left out."""
    spaces: dict[object, str] = {}
    kept = []
    for hit in hits:
        words = (normalise(hit["text"]), hit["author"], hit["type"] == "episodic" and hit["at"])
        if spaces.setdefault(words, hit["space"]) == hit["space"] or hit["conflicts"]:
            kept.append(hit)
    return kept


def _each(hits: list[Hit], test: Callable[[Hit], bool]) -> np.ndarray:
    return np.array([test(hit) for hit in hits], bool)


def _has_number(hit: Hit) -> bool:
    return any(map(str.isdigit, hit["match"] + (hit["title"] or "")))
