"""The few decisions, of however many, that are worth judging against a situation."""

from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL

from memory.decisions.matching import Words
from memory.decisions.vectors import is_stale, refresh_vectors
from memory.embedding.base import ModelUnavailable
from memory.models import Decision, Premise
from memory.ranking.vectors import sketch_bits
from memory.recall.meaning import Meaning
from memory.sql import array

LIST_LENGTH = 100
EMBEDDED_IN_ONE_RECALL = 100
_SHARED_TERMS = """(
    SELECT count(*) FROM unnest(memory_decision.terms) AS term WHERE term = ANY(%s::int8[])
)"""


def find_candidates(
    decisions: QuerySet[Decision],
    situation: Words,
    meaning: Meaning | None,
    *,
    generalize: bool,
    warnings: list[str],
) -> list[Decision]:
    mentions = list(situation.mentions)
    terms = {term for keyword in situation.keywords for term in keyword.terms}
    premised = Premise.objects.filter(decision__in=decisions, terms__overlap=mentions)
    # Listed apart, so that closer decisions about other things cannot crowd these out.
    named = decisions.filter(Q(terms__overlap=mentions) | Q(pk__in=premised.values("decision_id")))
    by_keywords = RawSQL(_SHARED_TERMS, [array([*terms, *mentions])]).desc()
    pks = _first(named, by_keywords) | _first(decisions, by_keywords)
    if meaning:
        _catch_up(decisions.filter(is_stale(meaning.label)).order_by(by_keywords), warnings)
        embedded, bits = Q(embedder=meaning.label), sketch_bits(meaning.embedding.vector)
        nearest = RawSQL("bit_count(memory_decision.sketch # %s::varbit)", [bits])
        pks |= _first(named.filter(embedded), nearest) | _first(decisions.filter(embedded), nearest)
        if generalize:
            nearest = RawSQL("bit_count(memory_decision.strategy_sketch # %s::varbit)", [bits])
            pks |= _first(decisions.filter(embedded, strategy_sketch__isnull=False), nearest)
    pks |= _first(decisions.filter(replaces_id__in=pks), "-pk")
    found = decisions.filter(pk__in=pks).defer("terms", "sketch", "strategy_sketch")
    return list(found.select_related("collection").order_by("pk"))


def _first(decisions: QuerySet[Decision], order: object) -> set[int]:
    ordered = decisions.order_by(order, "-pk")  # type: ignore[arg-type]
    return set(ordered.values_list("pk", flat=True)[:LIST_LENGTH])


def _catch_up(stale: QuerySet[Decision], warnings: list[str]) -> None:
    some = list(stale.only("scenario", "strategy")[: EMBEDDED_IN_ONE_RECALL + 1])
    try:
        refresh_vectors(some[:EMBEDDED_IN_ONE_RECALL])
    except ModelUnavailable as problem:
        warnings.append(f"Some decisions were ranked by keyword: {problem.message}")
        return
    if len(some) > EMBEDDED_IN_ONE_RECALL:
        warnings.append("Some decisions were ranked by keyword. Each recall embeds more of them.")
