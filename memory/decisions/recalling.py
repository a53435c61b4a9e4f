"""Finding precedents: meaning ranks, shared entities gate, and premises decide."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.caller import Caller
from memory.decisions import matching
from memory.decisions.access import decisions_of
from memory.decisions.candidates import find_candidates
from memory.decisions.matching import Match, Words
from memory.decisions.premises import Standing, Viewpoint, standings, verdict_of
from memory.decisions.presenting import describe, strategy_of
from memory.decisions.shapes import Precedent, Precedents
from memory.models import Decision
from memory.ranking.vectors import cosines
from memory.recall.meaning import Meaning, PendingMeaning

# Within a tier, meaning alone orders.
_TIERS = {"applicable": 0, "review": 0, "obsolete": 1, "unrelated": 2}


@dataclass(slots=True)
class _Judged:
    decision: Decision
    score: float
    match: Match | None
    standing: str

    @property
    def verdict(self) -> str:
        return self.standing if self.match else "unrelated"


def recall_decisions(
    *,
    caller: Caller,
    situation: str,
    collection: str | None,
    viewpoint: Viewpoint,
    k: int,
    generalize: bool,
    include_all: bool,
) -> Precedents:
    decisions = decisions_of(caller, collection).filter(
        recorded_at__lte=min(viewpoint.as_of, viewpoint.known_at)
    )
    if not include_all:
        decisions = decisions.filter(dismissed_at=None)
    warnings: list[str] = []
    meaning, words = _meaning_of(situation, warnings), Words(situation)
    candidates = find_candidates(
        decisions, words, meaning, generalize=generalize, warnings=warnings
    )
    premises = standings(caller, [each.pk for each in candidates], viewpoint)
    judged = [_judge(each, premises[each.pk], words, meaning, generalize) for each in candidates]
    _put_replacements_first(judged)
    judged.sort(key=lambda each: (_TIERS[each.verdict], -each.score, -each.decision.pk))
    best = [each for each in judged if include_all or not _TIERS[each.verdict]][:k]
    described = describe(caller, [each.decision for each in best], viewpoint, premises)
    precedents = []
    for each, data in zip(best, described, strict=True):
        data["verdict"] = each.verdict
        by, shared = each.match or (None, [])
        score = round(each.score, 4)
        precedents.append(Precedent(**data, score=score, matched_by=by, shared=shared))
    return Precedents(precedents=precedents, warnings=warnings)


def _meaning_of(situation: str, warnings: list[str]) -> Meaning | None:
    pending = PendingMeaning()
    pending.start(situation)
    meaning = pending.result(warnings)
    if meaning is None and not warnings:
        warnings.append("Searched by keyword only: no embedder is configured.")
    return meaning


def _judge(
    decision: Decision,
    premises: Sequence[Standing],
    situation: Words,
    meaning: Meaning | None,
    generalize: bool,
) -> _Judged:
    scenario = Words(decision.scenario)
    if meaning and meaning.label != decision.embedder:
        meaning = None
    if meaning and decision.vector:
        score = _likeness(decision.vector, meaning)
        alike = score >= matching.CLEAR_LIKENESS
    else:
        score = situation.overlap(scenario)
        alike = score >= matching.CLEAR_OVERLAP
    premised = [name for premise in premises for name in premise.entities]
    found = matching.match(situation, scenario, Words(decision.choice), premised, alike=alike)
    if generalize and not found and (strategy := strategy_of(decision, premises)):
        if meaning and decision.strategy_vector:
            likeness, least = (
                _likeness(decision.strategy_vector, meaning),
                matching.STRATEGY_LIKENESS,
            )
        else:
            likeness, least = situation.overlap(Words(strategy)), matching.CLEAR_OVERLAP
        if likeness >= least:
            found, score = Match("strategy", []), likeness
    dismissed = decision.dismissed_at is not None
    return _Judged(decision, score, found, verdict_of(premises, dismissed=dismissed))


def _likeness(vector: bytes | memoryview, meaning: Meaning) -> float:
    return float(meaning.scale.text.place(cosines(bytes(vector), meaning.embedding.vector))[0])


def _put_replacements_first(oldest_first: Sequence[_Judged]) -> None:
    """A replacement bears on whatever its precedent does, and as the newer it wins their tie."""
    by_pk = {each.decision.pk: each for each in oldest_first}
    for each in oldest_first:
        if replaced := by_pk.get(each.decision.replaces_id or 0):
            each.match = each.match or replaced.match
            each.score = max(each.score, replaced.score)
