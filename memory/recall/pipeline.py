"""One recall, from the question to the hits."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import cast

import numpy as np

from memory import runtime, sql
from memory.conflicts.listing import opponents
from memory.graph.use import note_recalled
from memory.index.traits import midnight
from memory.ranking import floor, weights
from memory.ranking.question import Question
from memory.reading.rows import memories_by_pk
from memory.reading.scope import Scope
from memory.recall.beam import within_beam
from memory.recall.candidates import Gathering
from memory.recall.ground import survey
from memory.recall.hopping import Hopped, hop
from memory.recall.matching import Scored, score
from memory.recall.meaning import PendingMeaning, notice_other_embedder
from memory.recall.trace import Trace
from memory.shapes import Explanation, Hit, HitExplanation, Recalled
from memory.text.sentences import PASSAGE_CHARS
from memory.text.terms import matching_spans

RERANKED = 30
"""The reranker and boosts reorder at least this many of the best hits."""
_RERANK_WEIGHT = 4.0
_DIGITS = 4


def recall(
    scope: Scope,
    query: str,
    *,
    k: int,
    min_relevance: float | None = None,
    rerank: bool = False,
    explain: bool = False,
    beam: int | None = None,
    hops: int = 0,
    used_in: int | None = None,
    boosts: Mapping[str, float] | None = None,
) -> Recalled:
    """`min_relevance` cuts single hits, and stands in for the floor, which judges the question.

    Hits in the space `used_in` are noted as used.
    """
    trace = Trace()
    reply = Recalled(hits=[], refusal=None, warnings=[])
    pending = PendingMeaning()
    ground = survey(scope, query, on_reworded=pending.start)
    question = ground.question
    scope = _times_asked_about(scope, question)
    with sql.snapshot():
        trace.note("question")
        if beam:
            scope = within_beam(scope, pending.result([]), beam=beam, wanted=k)
        gathering = Gathering(scope, ground, wanted=k, trace=trace)
        meaning = pending.result(reply["warnings"])
        trace.note("embedding")
        candidates = gathering.finish(meaning)
        confidence = 0.0
        if len(candidates.cards):

            def scored_with(more: Iterable[int] = ()) -> Scored:
                among = gathering.joined(candidates, more) if more else candidates
                return score(among, question, gathering.stats, meaning, scope.as_of)

            scored = scored_with()
            confidence = float(scored.relevance.max())
            order = scored.order()
            trace.note("word by word", scored.ids[order])
            if min_relevance is not None or scored.passes_floor:
                if hopped := hop(scope, scored, scored_with, hops=hops, k=k) if hops else None:
                    scored, order = hopped.scored, hopped.scored.order(hopped.lifts)
                    trace.note("hops", scored.ids[order])
                order = order[scored.relevance[order].round(_DIGITS) >= (min_relevance or 0)]
                order = order[: max(k, RERANKED) if rerank or boosts else k]
                reply["hits"] = _hits(scope, scored, order, question if explain else None)
                if hopped:
                    _add_hops(reply["hits"], hopped, order)
                trace.note("hits", scored.ids[order])
                if used_in and len(order):
                    note_recalled(used_in, scored.ids[order[:k]].tolist())
        if explain:
            reply["explain"] = _explanation(question, confidence, trace, scope)
    if boosts:
        reply["hits"] = _boosted(reply["hits"], boosts)
    if rerank and reply["hits"]:
        reply["hits"] = _reranked(query, reply["hits"])
    del reply["hits"][k:]
    if not reply["hits"]:
        reply["refusal"] = _refusal(
            len(candidates.cards), ground.passages, confidence, min_relevance
        )
    if meaning:
        notice_other_embedder(ground, meaning, reply["warnings"])
    return reply


def _times_asked_about(scope: Scope, question: Question) -> Scope:
    """What holds; and, unless the caller fixed the time, what held when the question asks."""
    if not scope.is_dated and question.periods:
        starts, ends = zip(*question.periods, strict=True)
        return scope.holding_or_held(midnight(min(starts)), midnight(max(ends)))
    if not scope.is_dated and question.about_past:
        return scope.holding_or_held(midnight(date.min), scope.as_of)
    return scope.holding()


def _hits(scope: Scope, scored: Scored, order: np.ndarray, explained: Question | None) -> list[Hit]:
    pks = scored.ids[order].tolist()
    memories = memories_by_pk(scope, pks)
    against = opponents(scope, scored.ids[order][scored.contested[order]].tolist())
    scores = scored.parts[order].sum(axis=1).round(_DIGITS).tolist()
    relevances = scored.relevance[order].astype(float).round(_DIGITS).tolist()
    hits = []
    for place, (start, stop) in enumerate(scored.spans[order].tolist()):
        hit = cast(Hit, memories[pks[place]])
        hit["score"], hit["relevance"] = scores[place], relevances[place]
        hit["match"] = hit["text"][start:stop]
        if scope.looks_back and len(hit["text"]) <= PASSAGE_CHARS:
            # The passages are those of its present text.
            hit["match"] = hit["text"]
        hit["conflicts"] = [opponent.memory for opponent in against.get(pks[place], ())]
        if explained:
            parts = zip(
                weights.TERMS, scored.parts[order[place]].round(_DIGITS).tolist(), strict=True
            )
            hit["explain"] = HitExplanation(
                parts={name: part for name, part in parts if part},
                highlights=matching_spans(hit["match"], explained.keywords),
            )
        hits.append(hit)
    return hits


def _add_hops(hits: list[Hit], hopped: Hopped, order: np.ndarray) -> None:
    for hit, row in zip(hits, order.tolist(), strict=True):
        lift = float(hopped.lifts[row])
        hit["score"] = round(float(hopped.scored.parts[row].sum()) + lift, _DIGITS)
        if "explain" in hit:
            hit["explain"]["parts"]["hops"] = round(lift, _DIGITS)
        if via := hopped.vias.get(int(hopped.scored.ids[row])):
            hit["via"] = via


def _boosted(hits: list[Hit], boosts: Mapping[str, float]) -> list[Hit]:
    for hit in hits:
        part = boosts.get(hit["kind"] or "", 0) + boosts.get(hit["type"], 0)
        hit["score"] = round(hit["score"] + part, _DIGITS)
        if part and "explain" in hit:
            hit["explain"]["parts"]["boost"] = part
    return sorted(hits, key=lambda hit: -hit["score"])


def _reranked(query: str, hits: list[Hit]) -> list[Hit]:
    texts = [f"{hit['author']}: {hit['match']}" if hit["author"] else hit["match"] for hit in hits]
    for hit, judged in zip(hits, runtime.reranker().score(query, texts), strict=True):
        part = round(_RERANK_WEIGHT * judged, _DIGITS)
        hit["score"] = round(hit["score"] + part, _DIGITS)
        if "explain" in hit:
            hit["explain"]["parts"]["rerank"] = part
    return sorted(hits, key=lambda hit: -hit["score"])


def _explanation(question: Question, confidence: float, trace: Trace, scope: Scope) -> Explanation:
    return Explanation(
        embedded_as=question.embedded_as,
        authors=question.authors,
        periods=[[day.isoformat() for day in period] for period in question.periods],
        confidence=round(confidence, _DIGITS),
        stages=trace.stages(scope),
    )


def _refusal(candidates: int, passages: int, confidence: float, min_relevance: float | None) -> str:
    if not candidates:
        return "No memory matches the question and the filters."
    if min_relevance is not None:
        return f"No memory reaches a relevance of {min_relevance:g}."
    return (
        f"Nothing stored seems to be about this: the closest memory has a relevance of "
        f"{confidence:.2f}, under the floor of {floor.floor_for(candidates, passages):.2f}. "
        "Set min_relevance to 0 to see the nearest anyway."
    )
