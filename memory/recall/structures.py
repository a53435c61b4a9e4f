"""Episodes, profiles, groups and summaries have no index rows, so they cannot disturb a ranking.
They are found through the memories that they were made from."""

import re
from typing import Any, cast

from django.db.models import Exists, OuterRef

from core import limits
from memory.consolidation.profiles import profile_subject
from memory.consolidation.proposals import up_to_date
from memory.models import Derivation, Product
from memory.reading.rows import memories_by_pk
from memory.reading.scope import Scope
from memory.recall.pipeline import recall
from memory.shapes import Hit, MemoryData, Recalled
from memory.sql import fetch

_KINDS = frozenset({"episode", "profile", "group", "summary"})
_WHO = re.compile(
    r"(?:(?:who|what)(?: is|'s|’s| are)|(?:tell me|what do (?:you|we|i) know) about|describe|"
    r"profile of|wer ist|qui est|qui[eé]n es|chi è) (?:the )?",
    re.I,
)
_NAME_WORDS = 3
_PROFILES = """
SELECT p.id FROM memory_product p JOIN memory_collection c ON c.id = p.collection_id
WHERE p.subject = %(subject)s AND NOT p.retired AND c.space_id = ANY(%(spaces)s::int8[])
"""


def recall_with_structures(scope: Scope, query: str, *, k: int, **options: Any) -> Recalled:
    """Adds those whose kinds were asked for, and first the profile of one who is asked about."""
    reply = recall(scope, query, k=k, **options)
    hits, shown = reply["hits"], scope.with_structures().holding()
    if not _KINDS.isdisjoint(scope.params.get("kinds", ())):
        least = options.get("min_relevance")
        origins = recall(scope.unfiltered(), query, k=limits.HITS, min_relevance=least)["hits"]
        hits = sorted([*hits, *_made_from(shown, origins)], key=lambda hit: -hit["score"])
    if profile := _profile(shown, query):
        rest = [hit for hit in hits if hit["id"] != profile["id"]]
        hits = [_hit(profile, hits[0]["score"] if hits else 0.0, 1.0), *rest]
    reply["hits"], reply["refusal"] = hits[:k], None if hits else reply["refusal"]
    for hit in reply["hits"] if options.get("explain") else ():
        hit.setdefault("explain", {"parts": {"origins": hit["score"]}, "highlights": []})
    return reply


def _made_from(scope: Scope, origins: list[Hit]) -> list[Hit]:
    """Each ranks as its best origin does."""
    places = {hit["id"]: place for place, hit in enumerate(origins)}
    fresh = up_to_date(Product.objects.filter(memory=OuterRef("memory")))
    links = Derivation.objects.filter(Exists(fresh), origin__uid__in=places, memory__passages=0)
    best: dict[int, Hit] = {}
    for pk, uid in sorted(
        links.values_list("memory", "origin__uid"), key=lambda row: places[row[1]]
    ):
        best.setdefault(pk, origins[places[uid]])
    found = memories_by_pk(scope, best)
    return [_hit(memory, best[pk]["score"], best[pk]["relevance"]) for pk, memory in found.items()]


def _profile(scope: Scope, query: str) -> MemoryData | None:
    """Only a question that is a name, or asks who or what that is, costs a query."""
    asked = query.strip(" ?¿.!\n")
    name = asked[opening.end() :] if (opening := _WHO.match(asked)) else asked
    if len(name.split()) > _NAME_WORDS or scope.is_dated or scope.looks_back:
        return None
    params = scope.params | {"subject": profile_subject(name)}
    if not (pks := [pk for (pk,) in fetch(_PROFILES, params)]):
        return None
    fresh = up_to_date(Product.objects.filter(pk__in=pks)).values_list("memory", flat=True)
    # Of namesakes in several collections, nothing says which is meant.
    found = list(memories_by_pk(scope, fresh).values())
    return found[0] if len(found) == 1 else None


def _hit(memory: MemoryData, score: float, relevance: float) -> Hit:
    added = {"score": score, "relevance": relevance, "match": memory["text"], "conflicts": []}
    return cast(Hit, {**memory, **added})
