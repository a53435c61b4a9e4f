"""Filling a question's answer: direct matches first, then follow-ups by entity.

A follow-up is a look-up made here. A department is never sent the entity, nor the claim that led
to it; one that approves its answers is only shown more of its own claims.
"""

from collections.abc import Iterable, Mapping
from itertools import zip_longest
from typing import NamedTuple

from django.db import connection, transaction
from django.utils import timezone

from core import limits
from orgs import reach
from orgs.claims import entities
from orgs.claims.finding import Found, Shelf, names_in
from orgs.lineage.tracing import trace
from orgs.models import Claim, Department, Evidence, Question, Release, Target

State = Release.State
RELEASED = (State.APPROVED, State.ANSWERABLE, State.IN_REACH)
_LEAST_DIRECT = 3
_PER_ENTITY = 2


class _Lead(NamedTuple):
    name: str
    hop: int
    text: str
    """Of the claim that named it."""

    def reaches(self, one: Found) -> bool:
        is_shortened = any(entities.is_in(name, self.name) for name in one.names)
        return is_shortened or entities.is_in(self.name, one.text)


def gather(question: Question, searched: Iterable[Target] = ()) -> None:
    """Search those targets for the question itself, then follow up in all. Safe to repeat."""
    if question.expires_at <= timezone.now():
        return
    k = max(_LEAST_DIRECT, question.budget // 2 // (question.targets.count() or 1))
    terms = _terms(question)
    direct = {
        each: _shelf(each, terms[each]).matching(question.text, k=k)
        for each in searched
        if each in terms
    }
    with transaction.atomic():
        if Question.objects.select_for_update().filter(pk=question.pk):
            answer = _Answer(question)
            matches = {t: [(0, one) for one in found] for t, found in direct.items()}
            # Follow-ups have the first call on half of the budget.
            for spared in (question.budget // 2, 0):
                answer.add(matches, spared=spared)
                while answer.add(answer.follow_ups()):
                    pass


def _terms(question: Question) -> dict[Target, str]:
    """On what terms each target would give a claim now. One that would give none is left out."""
    read = {place.space.pk for place in reach.places_of(question.asker_id, question.agent_id)}
    if question.organisation.space_id not in read:
        return {}
    terms: dict[Target, str] = {}
    asked = question.targets.filter(state__in=[Target.State.WAITING, Target.State.REPLIED])
    for target in asked.select_related("department__space").order_by("pk"):
        answering = target.department.answering
        if target.in_reach:
            if target.department.space_id in read:
                terms[target] = State.IN_REACH
        elif answering != Department.Answering.CLOSED:
            is_open = answering == Department.Answering.OPEN
            terms[target] = State.ANSWERABLE if is_open else State.PROPOSED
    return terms


def _shelf(target: Target, terms: str) -> Shelf:
    return Shelf(target.department.space, only_answerable=terms == State.ANSWERABLE)


class _Answer:
    """Made under the question's lock."""

    def __init__(self, question: Question) -> None:
        self.question, self.terms = question, _terms(question)
        rows = Release.objects.filter(target__question=question).select_related("claim")
        self.releases = list(rows.order_by("pk"))
        self.followed: set[str] = set()

    @property
    def room(self) -> int:
        return self.question.budget - sum(each.state in RELEASED for each in self.releases)

    def _of(self, target: Target) -> list[Release]:
        return [each for each in self.releases if each.target_id == target.pk]

    def add(self, found: Mapping[Target, list[tuple[int, Found]]], *, spared: int = 0) -> bool:
        """Whether any left. Targets take turns, so that none spends the whole budget."""
        before = self.room
        queues = [[(t, *one) for one in each] for t, each in found.items() if t in self.terms]
        for turn in zip_longest(*queues):
            for target, hop, one in sorted(filter(None, turn), key=lambda e: -e[2].relevance):
                if self.room > spared:
                    self._add(target, hop, one)
        return 0 < self.room < before

    def _add(self, target: Target, hop: int, one: Found) -> None:
        held = self._of(target)
        proposed = sum(each.state == State.PROPOSED for each in held)
        is_known = any(each.claim_id == one.claim.pk for each in held)
        if not is_known and proposed < self.question.budget and _hold(one):
            release = Release.objects.create(
                target=target,
                claim=one.claim,
                drawn_from_id=one.drawn_from,
                text=one.text,
                hop=hop,
                relevance=one.relevance,
                state=self.terms[target],
            )
            self.releases.append(release)

    def follow_ups(self) -> dict[Target, list[tuple[int, Found]]]:
        """Only what has left is followed, so a claim that was held back leads nowhere."""
        left = [e for e in self.releases if e.state in RELEASED and e.hop < limits.HOPS]
        traced = trace(each.claim for each in left)
        leads = []
        for release in sorted(left, key=lambda each: (each.hop, -each.relevance)):
            if traced[release.claim_id].stands:
                for name in names_in(release.claim, release.text):
                    if entities.key(name) not in self.followed:
                        self.followed.add(entities.key(name))
                        leads.append(_Lead(name, release.hop + 1, release.text))
        return {t: self._follow(t, leads) for t in self.terms} if leads and self.room > 0 else {}

    def _follow(self, target: Target, leads: list[_Lead]) -> list[tuple[int, Found]]:
        shelf, held = _shelf(target, self.terms[target]), self._of(target)
        taken = [Found(each.claim, each.text, each.relevance) for each in held]
        candidates, chosen = shelf.naming([lead.name for lead in leads]), []
        for lead in leads:
            known = {each.claim.pk for each in taken}
            fresh = [one for one in candidates if one.claim.pk not in known and lead.reaches(one)]
            room = _PER_ENTITY - sum(map(lead.reaches, taken))
            if fresh and room > 0:
                # They all have the name, so it says nothing about which is wanted.
                about = entities.without(lead.name, f"{self.question.text} {lead.text}")
                best = shelf.ranked(fresh, about)[:room]
                taken += best
                chosen += [(lead.hop, one) for one in best]
        return chosen


def _hold(one: Found) -> bool:
    """Keeps its text from being erased until we commit. False if that has begun, or happened."""
    claim = Claim.objects.filter(pk=one.claim.pk, text=one.claim.text)
    with connection.cursor() as cursor:
        sql, params = claim.values("pk").query.sql_with_params()
        # Django has no words for the one lock that waits for nothing but erasure.
        cursor.execute(f"{sql} FOR KEY SHARE SKIP LOCKED", params)
        is_held = cursor.fetchone() is not None
    return is_held and (not one.drawn_from or Evidence.objects.filter(pk=one.drawn_from).exists())
