"""Roles, seats and leaving. An organisation always has an owner."""

from typing import Any

from django.db.models import Case, When

from accounts.models import User
from core.caller import Caller
from core.errors import Conflict
from orgs import directory
from orgs.activity import log
from orgs.arguments import MemberChange
from orgs.models import Membership, Organisation, Role
from orgs.reach import MANAGERS
from orgs.services.assigning import agents_following
from orgs.services.locking import changing, lock, managing
from orgs.services.organisations import erase_organisation

_BY_RANK = Case(*(When(role=role, then=rank) for rank, role in enumerate(Role.values)))


def a_role(role: str) -> str:
    return f"{'an' if role in MANAGERS else 'a'} {role}"


def change_member(*, caller: Caller, org: str, member: str, wanted: MemberChange) -> Membership:
    with managing(caller, org) as standing:
        row, organisation = directory.find_member(standing, member), standing.organisation
        if wanted.role and wanted.role != row.role:
            if Role.OWNER in (row.role, wanted.role):
                standing.require_owner()
            check_not_last_owner(row)
            row.role = wanted.role
            # An invitation lends its inviter's authority, and must not outlast it.
            sent = row.invitations.all()
            (sent.filter(role=Role.OWNER) if row.role in MANAGERS else sent).delete()
            log(
                organisation,
                caller,
                "role_changed",
                "made",
                subject=row.user,
                detail=a_role(row.role),
            )
        if "department" in wanted.model_fields_set:
            seat = directory.optional_department(standing, wanted.department)
            if seat != row.department:
                detail = f"to {seat.name}" if seat else f"out of {row.department}"
                row.department = seat
                log(organisation, caller, "member_moved", "moved", subject=row.user, detail=detail)
        with agents_following(organisation):
            row.save(update_fields=["role", "department"])
        return row


def remove_member(*, caller: Caller, org: str, member: str) -> Membership:
    """Anyone may leave. What they shared stays; their agents and invitations go with them."""
    with changing(caller, org) as standing:
        row = directory.find_member(standing, member)
        leaving = row == standing.membership
        if not leaving:
            standing.require_manager()
            if row.role == Role.OWNER:
                standing.require_owner()
        check_not_last_owner(row)
        Membership.objects.filter(pk=row.pk).delete()
        if leaving:
            log(standing.organisation, caller, "member_left", "left")
        else:
            log(standing.organisation, caller, "member_removed", "removed", subject=row.user)
        return row


def is_last_owner(member: Membership) -> bool:
    """An owner who cannot sign in is no stand-in for one who can."""
    others = Membership.objects.filter(
        organisation=member.organisation_id, role=Role.OWNER, user__is_active=True
    )
    return member.role == Role.OWNER and not others.exclude(pk=member.pk).exists()


def check_not_last_owner(member: Membership) -> None:
    """Call this under the organisation's lock."""
    if is_last_owner(member):
        raise Conflict("An organisation needs an owner. Make someone else an owner first.")


def ensure_owner(organisation_id: int) -> None:
    """Where a removal cannot be refused: the most senior member takes over, if one is left."""
    organisation = Organisation.objects.filter(pk=organisation_id).first()
    if organisation is None:
        return
    heir = organisation.members.order_by("-user__is_active", _BY_RANK, "joined_at", "pk").first()
    if heir is None:
        erase_organisation(organisation)
    elif heir.role != Role.OWNER:
        heir.role = Role.OWNER
        heir.save(update_fields=["role"])
        verb = "The last owner is gone, so"
        log(organisation, None, "role_changed", verb, subject=heir.user, detail="became the owner")


def before_user_goes(*, instance: User, **_: Any) -> None:
    held = list(instance.memberships.values_list("organisation", flat=True))
    lock(held)
    instance.__dict__["_organisations"] = held


def after_user_went(*, instance: User, **_: Any) -> None:
    for organisation_id in instance.__dict__.pop("_organisations", []):
        ensure_owner(organisation_id)
