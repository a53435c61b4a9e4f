"""A question as its asker sees it, and as a target does. Neither sees the other's side."""

from collections.abc import Iterable, Sequence

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from orgs.activity import actor_name
from orgs.claims import asking, chaining, disagreements, entities
from orgs.claims.access import Holder
from orgs.claims.finding import names_in
from orgs.claims.gathering import RELEASED
from orgs.claims.presenting import claim_data
from orgs.claims.shapes import AnswerData, ChainData, ClaimData, Incoming, QuestionHead
from orgs.lineage.tracing import trace
from orgs.models import Department, Disagreement, Question, Release, Target
from orgs.reach import Standing

_STANDS = ("standing", "confirmed")
_LISTED = 100


def _with_rows(releases: QuerySet[Release]) -> QuerySet[Release]:
    rows = releases.select_related("claim", "target__department", "approved_by")
    return rows.order_by("hop", "-relevance", "pk")


def received(standing: Standing) -> QuerySet[Release]:
    """What needed no permission is shown only while the asker still reads its department."""
    rows = Release.objects.filter(
        target__question__in=asking.asked_by(standing), state__in=RELEASED
    )
    is_read = Q(target__department__in=standing.department_ids)
    return _with_rows(rows.filter(is_read | ~Q(state=Release.State.IN_REACH)))


def as_it_leaves(releases: Sequence[Release], approver: str = "") -> list[ClaimData]:
    """The one place where a claim is put into an answer, or into the preview of one."""
    traced = trace(each.claim for each in releases)
    pks = [each.claim_id for each in releases]
    # A rival in another department counts only if that department gave it too.
    told = Q(earlier__space=F("later__space")) | Q(earlier__in=pks, later__in=pks)
    disputed = disagreements.disputed(Disagreement.objects.filter(told), pks)
    found = []
    for each in releases:
        name = each.target.department.name
        data = claim_data(
            traced[each.claim_id], Holder(name, "asker"), disputed=each.claim_id in disputed
        )
        data["text"] = each.text
        data["authorised_by"] = {
            "proposed": approver,
            "approved": each.approved_by.email
            if each.approved_by
            else f"a former member of {name}",
            "answerable": f"{name}, which marked it answerable",
            "in_reach": "your own access",
        }[each.state]
        found.append(data)
    return found


def _head(question: Question, *, is_waiting: bool, otherwise: str) -> QuestionHead:
    is_over = question.expires_at <= timezone.now()
    return {
        "id": question.uid,
        "question": question.text,
        "asker": actor_name(question.asker, question.agent) or "",
        "asked_at": question.created_at.isoformat(),
        "expires_at": question.expires_at.isoformat(),
        "status": "expired" if is_over else "waiting" if is_waiting else otherwise,
    }


def _waited_for(questions: Iterable[Question]) -> QuerySet[Target]:
    """Only first replies. That a follow-up waits would tell that a department knows something."""
    rows = Target.objects.filter(question__in=questions, state=Target.State.WAITING)
    rows = rows.filter(question__expires_at__gt=timezone.now())
    return rows.exclude(department__answering=Department.Answering.CLOSED)


def asked(standing: Standing) -> list[QuestionHead]:
    questions = list(asking.asked_by(standing)[:_LISTED])
    waiting = set(_waited_for(questions).values_list("question", flat=True))
    given = received(standing).filter(target__question__in=questions)
    answered = set(given.values_list("target__question", flat=True))
    return [
        _head(
            q, is_waiting=q.pk in waiting, otherwise="answered" if q.pk in answered else "nothing"
        )
        for q in questions
    ]


def answer(standing: Standing, question: Question) -> AnswerData:
    releases = list(received(standing).filter(target__question=question))
    claims, waiting = as_it_leaves(releases), set(_waited_for([question]))
    answered = {each.target for each in releases}

    def status(target: Target) -> str:
        # Closed, declined and knowing nothing are all alike.
        return "answered" if target in answered else "waiting" if target in waiting else "nothing"

    targets = question.targets.select_related("department").order_by("pk")
    return {
        **_head(question, is_waiting=bool(waiting), otherwise="answered" if claims else "nothing"),
        "scope": question.scope.name if question.scope else standing.organisation.name,
        "budget": question.budget,
        "targets": [{"department": t.department.name, "status": status(t)} for t in targets],
        "claims": claims,
        "chains": _chains(releases, claims),
    }


def _chains(releases: list[Release], claims: list[ClaimData]) -> list[ChainData]:
    names = [name for each in releases for name in names_in(each.claim, each.text)]
    written = {entities.key(name): name for name in reversed(names)}
    pieces = [
        chaining.Piece(
            claim["id"],
            claim["owner"],
            frozenset(key for key, name in written.items() if entities.is_in(name, claim["text"])),
        )
        for claim in claims
        if claim["status"] in _STANDS
    ]
    return [
        {
            "contributors": list(dict.fromkeys(step.piece.holder for step in steps)),
            "steps": [
                {"claim": piece.id, "after": after, "via": written[via] if via else None}
                for piece, after, via in steps
            ],
        }
        for steps in chaining.chains(pieces)
    ]


def _incoming_head(target: Target, *, is_waiting: bool) -> QuestionHead:
    done = "declined" if target.state == Target.State.DECLINED else "replied"
    return _head(target.question, is_waiting=is_waiting, otherwise=done)


def inbox(standing: Standing) -> list[QuestionHead]:
    """Those that wait come first."""
    waiting = list(asking.awaiting(standing)[:_LISTED])
    others = asking.inbox(standing).exclude(pk__in=[each.pk for each in waiting])
    # What someone looked up in their own department is not news to them.
    others = others.exclude(question__in=asking.asked_by(standing))[:_LISTED]
    return [_incoming_head(each, is_waiting=each in waiting) for each in [*waiting, *others]]


def incoming(standing: Standing, target: Target) -> Incoming:
    is_waiting = asking.awaiting(standing).filter(pk=target.pk).exists()
    rows = _with_rows(target.releases.all())
    proposed = list(rows.filter(state=Release.State.PROPOSED)) if is_waiting else []
    preview = as_it_leaves(proposed, standing.membership.user.email)
    return {
        **_incoming_head(target, is_waiting=is_waiting),
        "department": target.department.name,
        "would_leave": [claim for claim in preview if claim["status"] in _STANDS],
        "left": as_it_leaves(list(rows.filter(state__in=RELEASED))),
    }
