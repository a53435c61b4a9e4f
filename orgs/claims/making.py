"""Stating, rolling up, settling and retracting claims."""

from collections.abc import Sequence
from datetime import datetime
from itertools import combinations

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from core.caller import Caller
from core.errors import Conflict, Forbidden, InvalidArgument
from memory.text.guard import invented
from orgs import directory, tree
from orgs.activity import log
from orgs.claims import access, disagreements, wording
from orgs.claims.storing import raise_disagreements, worded
from orgs.lineage.tracing import trace
from orgs.lineage.witnesses import new_root, witness_of
from orgs.models import Basis, Claim, Evidence, Root, Verification
from orgs.reach import Place, Standing


def note(standing: Standing, claim: Claim, action: str, verb: str) -> None:
    """In the log of the claim's readers."""
    organisation, spaces = standing.organisation, [claim.space_id]
    log(organisation, standing.caller, action, verb, about=claim.uid, spaces=spaces)


def own_root(standing: Standing, space_id: int) -> Root:
    member = standing.membership
    seat = member.department_id or standing.department_id
    root = new_root(standing.organisation, space_id, member.user, seat)
    root.save()
    return root


@transaction.atomic
def state(
    *,
    standing: Standing,
    text: str,
    to: str | None = None,
    due_at: datetime | None = None,
    answerable: bool = False,
) -> Claim:
    """A hypothesis or, with a due date, a prediction. Whoever states it is its first root."""
    standing.require_writer()
    place = access.find_place(standing, to)
    if due_at and due_at <= timezone.now():
        raise InvalidArgument("due_at: a prediction must fall due in the future.")
    claim = Claim.objects.create(
        organisation=standing.organisation,
        space_id=place.space.pk,
        kind=Claim.Kind.PREDICTION if due_at else Claim.Kind.HYPOTHESIS,
        made=Claim.Made.STATED,
        made_by_id=standing.caller.user_id,
        due_at=due_at,
        answerable=answerable,
        **worded(access.cleaned(text)),
    )
    Evidence.objects.create(claim=claim, root=own_root(standing, place.space.pk))
    raise_disagreements(claim)
    note(standing, claim, "claim_stated", f"stated a {claim.kind} in {place.name}")
    return claim


@transaction.atomic
def roll_up(
    *,
    standing: Standing,
    uids: Sequence[str],
    to: str | None = None,
    text: str | None = None,
    answerable: bool = False,
) -> Claim:
    """A claim higher up that has their roots, and none of its own."""
    rows = access.readable(standing).filter(uid__in=uids).order_by("pk")
    bases = list(rows.select_for_update(no_key=True))
    for uid in sorted(set(uids) - {base.uid for base in bases}):
        raise access.missing("claim", uid)
    standing.require_writer()
    place = access.find_place(standing, to)
    _check_above(standing, place, bases)
    _check_compatible(standing, bases)
    words = _words_for(bases, text)
    is_sure = all(base.kind == Claim.Kind.FACT or base.held for base in bases)
    claim = Claim.objects.create(
        organisation=standing.organisation,
        space_id=place.space.pk,
        kind=Claim.Kind.FACT if is_sure else Claim.Kind.HYPOTHESIS,
        made=Claim.Made.ROLLED_UP,
        made_by_id=standing.caller.user_id,
        answerable=answerable,
        # Its bases have raised their disagreements already.
        **worded(words, [name for base in bases for name in base.entities]) | {"rival_keys": []},
    )
    Basis.objects.bulk_create(Basis(claim=claim, rests_on=base) for base in bases)
    note(standing, claim, "claim_rolled_up", f"rolled claims up to {place.name}")
    return claim


def _check_above(standing: Standing, place: Place, bases: list[Claim]) -> None:
    if not bases:
        raise InvalidArgument("rests_on: choose at least one claim.")
    holders = access.holders(standing)
    beneath = tree.beneath(directory.parents(standing.organisation.pk), place.pk)
    is_above = place.kind == "company" or (
        place.kind == "department" and all(holders[b.space_id].department in beneath for b in bases)
    )
    if not is_above:
        raise InvalidArgument("to: choose the company, or a department above all of these claims.")


def _check_compatible(standing: Standing, bases: list[Claim]) -> None:
    traced = trace(bases)
    for base in bases:
        if not traced[base.pk].stands:
            raise Conflict(f"The claim {base.uid} no longer stands, so nothing can rest on it.")
    among = disagreements.visible(standing).filter(earlier__in=traced, later__in=traced)
    closed = set(among.exclude(closed_at=None).values_list("earlier", "later"))
    pairs = (pair for pair in combinations(bases, 2) if (pair[0].pk, pair[1].pk) not in closed)
    if disagreements.still_open(among) or any(
        wording.contradiction(one.text, other.text) for one, other in pairs
    ):
        raise Conflict("Some of these claims disagree. Settle that, or roll up each side alone.")


def _words_for(bases: list[Claim], text: str | None) -> str:
    if not text:
        if len({base.text_key for base in bases}) > 1:
            raise InvalidArgument("text: these claims differ, so say what they add up to.")
        return bases[0].text
    words = access.cleaned(text)
    if added := invented(words, [base.text for base in bases]):
        listed = ", ".join(added[:5])
        raise InvalidArgument(f"text: a roll-up adds no name or number, and none has {listed}.")
    if any(wording.contradiction(base.text, words) for base in bases):
        raise InvalidArgument("text: this contradicts a claim that it would rest on.")
    return words


@transaction.atomic
def settle(*, caller: Caller, uid: str, held: bool) -> Claim:
    standing, claim = access.find_claim(caller, uid)
    standing.require_writer()
    claim = access.locked(claim)
    if claim.kind == Claim.Kind.FACT:
        raise InvalidArgument("Only a hypothesis or a prediction is settled. Verify a fact.")
    if claim.held is None:
        claim.held, claim.settled_at, claim.settled_by_id = held, timezone.now(), caller.user_id
        claim.save(update_fields=["held", "settled_at", "settled_by"])
        note(standing, claim, "claim_settled", f"settled a {claim.kind}")
    elif claim.held != held:
        raise Conflict(f"This {claim.kind} has already been settled the other way.")
    return claim


@transaction.atomic
def retract(*, caller: Caller, uid: str) -> None:
    """Take back one's own word for a claim, one's roll-up, or one's answer as a verifier."""
    if answered := access.with_id(
        Verification.objects.filter(verifier=caller.user_id), uid
    ).first():
        access.standing_for(caller, answered.claim.organisation_id, "claim", uid)
        if not Root.objects.filter(pk=answered.root_id).update(fell=Root.Fall.RETRACTED):
            raise Conflict("You have given no answer to take back.")
        return
    standing, claim = access.in_organisation(caller, uid)
    mine = Root.objects.filter(witness=witness_of(standing.membership.user))
    given = mine.filter(evidence__claim=claim)
    is_maker = claim.made == Claim.Made.ROLLED_UP and claim.made_by_id == caller.user_id
    is_read = claim.space_id in standing.space_ids
    # Someone who has moved can still take back what they said. Their agent needs the reach.
    if not is_read and (caller.agent_id or not (is_maker or given.exists())):
        raise access.missing("claim", uid)
    if is_maker:
        roll_ups = Claim.objects.filter(pk=claim.pk, retracted_at=None)
        changed = roll_ups.update(retracted_at=timezone.now())
    elif roots := list(given):
        same = Q(pk__in=[root.pk for root in roots])
        for root in filter(lambda each: each.original_id, roots):
            # The same words of the same memory, wherever else they were shared.
            same |= Q(original=root.original_id, original_digest=root.original_digest)
        changed = mine.filter(same, fell=None).update(fell=Root.Fall.RETRACTED)
    else:
        raise Forbidden("You can retract only your own word. If you doubt this, have it verified.")
    if changed:
        # With no name: this reader may not be one who could see whose root it was.
        verb = "A roll-up was retracted" if is_maker else "A root of a claim was retracted"
        log(
            standing.organisation, None, "claim_retracted", verb, about=uid, spaces=[claim.space_id]
        )
