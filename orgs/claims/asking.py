"""Asking departments, and their people's replies."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from core import limits
from core.caller import Caller
from core.errors import Conflict, InvalidArgument, RateLimited, TooLarge
from orgs import directory, tree
from orgs.claims import access
from orgs.claims.auditing import answers_audited
from orgs.claims.gathering import RELEASED, gather
from orgs.lineage.tracing import trace
from orgs.models import Department, Question, Release, Root, Target, Verification
from orgs.reach import Standing

KEPT_AFTER_EXPIRY = timedelta(days=30)
_DAY = timedelta(days=1)
_FIRST_STATE = {
    "closed": Target.State.CLOSED,
    "approval": Target.State.WAITING,
    "open": Target.State.REPLIED,
}


def asked_by(standing: Standing) -> QuerySet[Question]:
    """A person also sees what their agents asked."""
    caller = standing.caller
    rows = standing.organisation.questions.filter(asker=caller.user_id)
    rows = rows.filter(agent=caller.agent_id) if caller.agent_id else rows
    return rows.select_related("asker", "agent", "scope").order_by("-pk")


def inbox(standing: Standing) -> QuerySet[Target]:
    """What the caller's own department was asked. No role, and no seat above it, widens this."""
    rows = Target.objects.filter(department__in=filter(None, [standing.department_id]))
    proposed = Release.objects.filter(target=OuterRef("pk"), state=Release.State.PROPOSED)
    rows = rows.exclude(state=Target.State.CLOSED).annotate(has_proposals=Exists(proposed))
    return rows.select_related("question__asker", "question__agent", "department").order_by("-pk")


def awaiting(standing: Standing) -> QuerySet[Target]:
    rows = inbox(standing).exclude(department__answering=Department.Answering.CLOSED)
    unanswered = Q(state=Target.State.WAITING) | Q(has_proposals=True)
    return rows.filter(unanswered, question__expires_at__gt=timezone.now())


def locate(caller: Caller, uid: str) -> tuple[Standing, Question | None, Target | None]:
    """The question if the caller asked it, and their department's part if it was asked."""
    rows = access.with_id(Question.objects.all(), uid)
    organisation = rows.values_list("organisation", flat=True).first()
    standing = access.standing_for(caller, organisation, "question", uid)
    own, target = asked_by(standing).filter(pk__in=rows), inbox(standing).filter(question__in=rows)
    if not own and not target:
        raise access.missing("question", uid)
    return standing, own.first(), target.first()


def ask(
    *,
    standing: Standing,
    text: str,
    departments: Sequence[str] = (),
    scope: str | None = None,
    budget: int = 20,
    days: int = 7,
) -> Question:
    caller, now = standing.caller, timezone.now()
    branch = directory.optional_department(standing, scope)
    targets = _targets(standing, departments, branch)
    recent = Question.objects.filter(asker=caller.user_id, created_at__gt=now - _DAY)
    if recent.count() >= limits.QUESTIONS_A_DAY:
        wait = recent.earliest("created_at").created_at + _DAY - now
        raise RateLimited(
            f"An account may ask {limits.QUESTIONS_A_DAY} questions a day. Try again later.",
            retry_after=int(wait.total_seconds()) + 1,
        )
    read = standing.department_ids
    with transaction.atomic():
        question = Question.objects.create(
            organisation=standing.organisation,
            asker_id=standing.membership.user_id,
            agent_id=caller.agent_id,
            text=access.cleaned(text),
            scope=branch,
            budget=budget,
            expires_at=now + timedelta(days=days),
        )
        rows = Target.objects.bulk_create(
            Target(
                question=question,
                department=each,
                in_reach=each.pk in read,
                state=Target.State.REPLIED if each.pk in read else _FIRST_STATE[each.answering],
            )
            for each in targets
        )
    with answers_audited(question):
        gather(question, rows)
    return question


def _targets(
    standing: Standing, named: Sequence[str], branch: Department | None
) -> list[Department]:
    everyone = list(directory.departments(standing))
    if branch:
        within = tree.beneath({each.pk: each.parent_id for each in everyone}, branch.pk)
        everyone = [each for each in everyone if each.pk in within]
    chosen = list(dict.fromkeys(directory.find_department(standing, name) for name in named))
    for outside in (each for each in chosen if each not in everyone):
        raise InvalidArgument(f"departments: {outside.name} lies outside the scope, {branch}.")
    if not everyone:
        raise InvalidArgument("This organisation has no departments to ask. An admin can add some.")
    if len(chosen or everyone) > limits.QUESTION_TARGETS:
        raise TooLarge(
            f"A question goes to at most {limits.QUESTION_TARGETS} departments. "
            "Name some, or a scope."
        )
    return chosen or everyone


def refresh(target: Target) -> None:
    """Before a preview, since the department may have shared the answer after it was asked."""
    if not target.in_reach and target.department.answering == Department.Answering.APPROVAL:
        with answers_audited(target.question):
            gather(target.question, [target])


def reply(
    *, caller: Caller, uid: str, approve: Sequence[str] | None, shown: Sequence[str] | None = None
) -> Target:
    """Let these claims leave and hold back the rest of those `shown`; with None, decline."""
    standing, _, target = locate(caller, uid)
    if target is None:
        raise Conflict("Your department was not asked this question.")
    access.require_person(standing, "reply to a question")
    question = target.question
    with answers_audited(question), transaction.atomic():
        list(Question.objects.select_for_update().filter(pk=question.pk))
        if question.expires_at <= timezone.now():
            raise Conflict("This question has expired.")
        if not awaiting(standing).filter(pk=target.pk).exists():
            raise Conflict("Nothing in this question is waiting for your department.")
        proposed = target.releases.filter(state=Release.State.PROPOSED)
        if approve:
            _approve(caller, question, proposed, set(approve))
        if approve is not None and shown is not None:
            proposed = proposed.filter(claim__uid__in=shown)
        proposed.update(state=Release.State.WITHHELD)
        state = Target.State.DECLINED if approve is None else Target.State.REPLIED
        Target.objects.filter(pk=target.pk).update(state=state)
    with answers_audited(question):
        gather(question)
    return inbox(standing).get(pk=target.pk)


def _approve(
    caller: Caller, question: Question, proposed: QuerySet[Release], uids: set[str]
) -> None:
    chosen = list(proposed.filter(claim__uid__in=uids).select_related("claim"))
    traced = trace(each.claim for each in chosen)
    if sum(traced[each.claim_id].stands for each in chosen) < len(uids):
        raise Conflict("Some of these are not among the claims that would leave. Read it again.")
    spent = Release.objects.filter(target__question=question, state__in=RELEASED).count()
    if spent + len(chosen) > question.budget:
        raise Conflict(f"The question's budget has room for {question.budget - spent} more.")
    approved = Release.objects.filter(pk__in=[each.pk for each in chosen])
    approved.update(state=Release.State.APPROVED, approved_by=caller.user_id)


def sweep() -> None:
    now = timezone.now()
    Question.objects.filter(expires_at__lt=now - KEPT_AFTER_EXPIRY).delete()
    over = Release.objects.filter(target__question__expires_at__lt=now)
    over.exclude(state__in=RELEASED).delete()
    unused = Root.objects.filter(evidence=None, created_at__lt=now - _DAY)
    unused.exclude(Exists(Verification.objects.filter(root=OuterRef("pk")))).delete()
