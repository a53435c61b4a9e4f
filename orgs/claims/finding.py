"""Looking in one department for claims that bear on a question, among those it may give."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from core import limits
from core.caller import Caller
from memory.models import Memory, Space
from memory.reading.scope import Scope, scope_of
from memory.recall.pipeline import recall
from memory.sql import array
from orgs.claims import entities, wording
from orgs.claims.storing import CUT
from orgs.lineage.tracing import Ground, Lineage, trace
from orgs.models import Claim, Evidence

# Just under what recall gives a memory for having one of the question's rare words.
LEAST_RELEVANCE = 0.4
_CANDIDATES = 100
_NAMING = 500
_SHARED = "EXISTS (SELECT 1 FROM orgs_evidence e WHERE e.memory_id = m.id)"
_DRAWN_ON = "m.id IN (SELECT memory_id FROM orgs_evidence WHERE id = ANY(%(drawn)s::int8[]))"
_ANSWERABLE = "EXISTS (SELECT 1 FROM orgs_share s WHERE s.memory_id = m.id AND s.answerable)"


class Found(NamedTuple):
    claim: Claim
    text: str
    relevance: float
    drawn_from: int | None = None

    @property
    def names(self) -> list[str]:
        return names_in(self.claim, self.text)


def names_in(claim: Claim, passage: str) -> list[str]:
    return [name for name in claim.entities if entities.is_in(name, passage)]


class Shelf:
    """What a department may answer from: everything, or what it has marked answerable."""

    def __init__(self, space: Space, *, only_answerable: bool) -> None:
        self.space, self.only_answerable = space, only_answerable

    @property
    def claims(self) -> QuerySet[Claim]:
        rows = Claim.objects.filter(space=self.space).order_by("-pk")
        marked = Evidence.objects.filter(claim=OuterRef("pk"), memory__shares__answerable=True)
        return rows.filter(Q(answerable=True) | Exists(marked)) if self.only_answerable else rows

    @property
    def _memories(self) -> Scope:
        scope = scope_of(Caller(self.space.ref)).where(_SHARED)
        return scope.where(_ANSWERABLE) if self.only_answerable else scope

    def matching(self, question: str, *, k: int) -> list[Found]:
        """Shared memories by recall, and claims that have no memory by their keywords."""
        hits = recall(self._memories, question, k=min(2 * k, limits.HITS))["hits"]
        by_uid = {hit["id"]: hit for hit in hits if hit["relevance"] >= LEAST_RELEVANCE}
        pks = dict(Memory.objects.filter(uid__in=by_uid).values_list("pk", "uid"))
        terms = set(wording.terms_of(question))
        stated = ~Q(made=Claim.Made.SHARED) & Q(terms__overlap=list(terms))
        rows = [
            *self.claims.filter(evidence__memory__in=pks).distinct(),
            *self.claims.filter(stated)[:_CANDIDATES],
        ]
        found = []
        for lineage, copies in self._standing(rows):
            claim = lineage.claim
            hit_copies = [each for each in copies if each.evidence.memory_id in pks]
            if hit_copies:
                evidence = hit_copies[0].evidence
                hit = by_uid[pks[evidence.memory_id or 0]]
                text = claim.text if len(hit["text"]) <= limits.CLAIM_CHARS else hit["match"]
                found.append(Found(claim, _excerpt(text), hit["relevance"], evidence.pk))
            elif not copies and (covered := _coverage(claim, terms)) >= LEAST_RELEVANCE:
                found.append(Found(claim, claim.text, covered))
        return sorted(found, key=lambda each: -each.relevance)[:k]

    def naming(self, names: Sequence[str]) -> list[Found]:
        """Claims that may speak of one of these, by all or part of it, or without its capital."""
        wanted = Q(entity_keys__overlap=[t for name in names for t in entities.shorter_terms(name)])
        for name in names:
            if terms := wording.terms_of(" ".join(entities.words(name))):
                wanted |= Q(terms__contains=terms)
        found = []
        for lineage, copies in self._standing(self.claims.filter(wanted)[:_NAMING]):
            claim, evidence = lineage.claim, copies[0].evidence if copies else None
            text = claim.text
            if text.endswith(CUT) and evidence and evidence.memory:
                text = _excerpt(wording.passage_naming(evidence.memory.text, names))
            found.append(Found(claim, text, 0, evidence.pk if evidence else None))
        return found

    def ranked(self, found: Sequence[Found], about: str) -> list[Found]:
        """The closest in meaning first."""
        drawn = [each.drawn_from for each in found if each.drawn_from]
        scope = self._memories.where(_DRAWN_ON, drawn=array(drawn))
        hits = recall(scope, about, k=limits.HITS, min_relevance=0)["hits"] if drawn else []
        by_uid = {hit["id"]: hit["relevance"] for hit in hits}
        uids = dict(Evidence.objects.filter(pk__in=drawn).values_list("pk", "memory__uid"))
        terms = set(wording.terms_of(about))

        def relevance(one: Found) -> float:
            return by_uid.get(uids.get(one.drawn_from or 0, ""), _coverage(one.claim, terms))

        scored = [each._replace(relevance=relevance(each)) for each in found]
        return sorted(scored, key=lambda each: -each.relevance)

    def _standing(self, claims: Iterable[Claim]) -> list[tuple[Lineage, list[Ground]]]:
        """Each with its copies that may be answered from. A shared claim needs one."""
        rows = list(claims)
        traced, kept = trace(rows), []
        memories = [g.evidence.memory_id for row in rows for g in traced[row.pk].own]
        allowed = Memory.objects.filter(pk__in=filter(None, memories), hidden=None)
        if self.only_answerable:
            allowed = allowed.filter(shares__answerable=True)
        pks = set(allowed.values_list("pk", flat=True))
        for lineage in (traced[row.pk] for row in rows):
            copies = [g for g in lineage.own if not g.fall and g.evidence.memory_id in pks]
            if lineage.stands and (copies or lineage.claim.made != Claim.Made.SHARED):
                kept.append((lineage, copies))
        return kept


def _coverage(claim: Claim, terms: set[int]) -> float:
    return len(terms.intersection(claim.terms)) / (len(terms) or 1)


def _excerpt(text: str) -> str:
    return wording.without_links(text)[: limits.CLAIM_CHARS]
