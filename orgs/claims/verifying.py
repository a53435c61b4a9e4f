"""Asking one person what they know, without showing them what is claimed."""

from django.db import transaction
from django.db.models import QuerySet

from core import limits
from core.caller import Caller
from core.errors import Conflict, InvalidArgument
from orgs import directory
from orgs.claims import access, making, wording
from orgs.claims.shapes import RequestData, VerificationData
from orgs.claims.storing import worded
from orgs.lineage import viewing
from orgs.lineage.tracing import Lineage, trace
from orgs.models import Claim, Disagreement, Evidence, Membership, Role, Verification
from orgs.reach import Standing

State = Verification.State
_ANSWERED_OTHERWISE = "a verifier, who was not shown it, answered otherwise"
# An answer of fewer keywords, such as "21 March", means nothing without its question.
_SENTENCE_TERMS = 3


def put_to(standing: Standing) -> QuerySet[Verification]:
    rows = Verification.objects.filter(
        claim__organisation=standing.organisation, verifier=standing.caller.user_id
    )
    rows = rows.select_related("claim", "requester", "root").order_by("-pk")
    return rows.none() if standing.caller.agent_id else rows


def open_to(standing: Standing) -> QuerySet[Verification]:
    """Those of claims that the caller reads, less any that would tie a request to its claim."""
    mine = Verification.objects.filter(verifier=standing.caller.user_id)
    rows = Verification.objects.filter(claim__space__in=standing.space_ids).exclude(pk__in=mine)
    rows = rows.exclude(claim__in=mine.filter(state=State.WAITING).values("claim"))
    return rows.select_related("claim", "verifier").order_by("-pk")


def to_judge(standing: Standing) -> QuerySet[Verification]:
    rows = open_to(standing).filter(state=State.UNSURE, root__fell=None)
    return rows if standing.writes and not standing.caller.agent_id else rows.none()


def request_data(standing: Standing, rows: QuerySet[Verification]) -> list[RequestData]:
    """Not even the verdict, since "agrees" would tell what was claimed."""
    holders = access.holders(standing)
    return [
        {
            "id": row.uid,
            "question": row.question,
            "requester": row.requester.email if row.requester else None,
            "answer_goes_to": holders.get(row.claim.space_id, access.UNKNOWN_HOLDER).name,
            "status": _told(row),
            "at": row.created_at.isoformat(),
        }
        for row in rows
    ]


def _told(row: Verification) -> str:
    if row.state in (State.WAITING, State.DECLINED):
        return row.state
    return "retracted" if row.root and row.root.fell else "answered"


def verification_data(row: Verification) -> VerificationData:
    return {
        "id": row.uid,
        "claim": row.claim.uid,
        "verifier": row.verifier.email,
        "question": row.question,
        "answer": row.answer,
        "status": row.state,
    }


@transaction.atomic
def request(*, caller: Caller, uid: str, question: str, verifier: str | None) -> Verification:
    """With no verifier, whoever would add most and has not been asked."""
    standing, claim = access.find_claim(caller, uid)
    standing.require_writer()
    claim = access.locked(claim)
    lineage = trace([claim])[claim.pk]
    if not lineage.stands:
        raise Conflict("This claim no longer stands, so there is nothing to verify.")
    if wording.gives_away(question, claim.text):
        raise InvalidArgument(
            "question: this gives the claim away. Ask who, what, when or how many, "
            "and leave out the answer."
        )
    member = _choose(standing, lineage, verifier)
    row, is_new = Verification.objects.get_or_create(
        claim=claim,
        verifier=member.user,
        state=State.WAITING,
        defaults={"requester_id": caller.user_id, "question": access.cleaned(question)},
    )
    if not is_new:
        raise Conflict(f"{member.user.email} has been asked already, and has yet to answer.")
    return row


def _choose(standing: Standing, lineage: Lineage, given: str | None) -> Membership:
    best = viewing.best_verifiers(standing, lineage, access.holders(standing), limit=None)
    able = [each["member"] for each in best]
    if given is None:
        asked = set(lineage.claim.verifications.values_list("verifier__email", flat=True))
        given = next((email for email in able if email not in asked), None)
    if given is None:
        raise Conflict("Nobody is left to ask who would add to this claim's support.")
    member = directory.find_member(standing, given)
    if member.role == Role.VIEWER:
        raise InvalidArgument("verifier: a viewer can only read. Choose a member.")
    if member.user.email not in able:
        raise InvalidArgument("verifier: choose someone other than yourself and its roots.")
    return member


def _locate(caller: Caller, uid: str) -> Standing:
    rows = access.with_id(Verification.objects.all(), uid)
    organisation = rows.values_list("claim__organisation", flat=True).first()
    standing = access.standing_for(caller, organisation, "verification", uid)
    list(Claim.objects.select_for_update(no_key=True).filter(pk__in=rows.values("claim")))
    return standing


@transaction.atomic
def answer(*, caller: Caller, uid: str, text: str | None) -> None:
    """With no text, decline."""
    standing = _locate(caller, uid)
    row = access.with_id(put_to(standing), uid).first()
    if row is None:
        raise access.missing("verification", uid)
    if row.state != State.WAITING:
        raise Conflict("You have replied to this request already.")
    row.state = State.DECLINED
    if text:
        standing.require_writer()
        row.answer, row.root = access.cleaned(text), making.own_root(standing, row.claim.space_id)
        _conclude(row, wording.judge(row.claim.text, row.question, row.answer))
    row.save()


@transaction.atomic
def judge(*, caller: Caller, uid: str, verdict: str) -> Verification:
    """A person says what the rules could not."""
    standing = _locate(caller, uid)
    row = access.with_id(open_to(standing), uid).first()
    if row is None:
        raise access.missing("verification", uid)
    access.require_person(standing, "judge an answer")
    if row.state != State.UNSURE:
        raise Conflict("This answer is not waiting to be judged.")
    row.judged_by_id = caller.user_id
    _conclude(row, verdict)
    row.save()
    return row


def _conclude(row: Verification, verdict: str) -> None:
    row.state, claim = verdict, row.claim
    if row.root is None:
        return
    if verdict == State.AGREES:
        Evidence.objects.create(claim=claim, root=row.root)
    elif verdict == State.DISAGREES:
        Evidence.objects.create(claim=_other_side(row), root=row.root)


def _other_side(row: Verification) -> Claim:
    """Verifiers who give the same other answer are roots of one claim."""
    claim = row.claim
    for rival in claim.answers.all():
        if wording.judge(rival.text, row.question, row.answer) == "agrees":
            return rival
    is_whole = len(wording.terms_of(row.answer)) >= _SENTENCE_TERMS
    room = limits.CLAIM_CHARS // 2
    words = row.answer if is_whole else f"{row.question[:room]} {row.answer}"
    rival = Claim.objects.create(
        organisation_id=claim.organisation_id,
        space_id=claim.space_id,
        kind=claim.kind,
        due_at=claim.due_at,
        made=Claim.Made.ANSWERED,
        answer_to=claim,
        **worded(words),
    )
    Disagreement.objects.create(earlier=claim, later=rival, why=_ANSWERED_OTHERWISE)
    return rival
