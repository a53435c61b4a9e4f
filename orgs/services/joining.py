"""Accepting an invitation. Looking at one leaves it usable, so a link preview does not spend it."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from accounts import tokens
from accounts.models import User
from accounts.services.invitations import create_invited_user
from core.caller import Caller
from core.errors import Forbidden, NotFound
from orgs.activity import log
from orgs.models import Department, Invitation, Membership, Organisation, Role
from orgs.reach import MANAGERS
from orgs.services.locking import lock
from orgs.services.members import a_role
from orgs.services.organisations import check_room

_STILL_AUTHORISED = Q(inviter__user__is_active=True, inviter__role__in=MANAGERS) & (
    ~Q(role=Role.OWNER) | Q(inviter__role=Role.OWNER)
)


def find_invitation(*, token: str) -> Invitation:
    digest = tokens.digest(token)
    live = Invitation.objects.filter(_STILL_AUTHORISED, expires_at__gt=timezone.now())
    found = live.filter(Q(shown_digest=digest) | Q(mailed_digest=digest))
    if invitation := found.select_related("organisation", "department", "inviter__user").first():
        return invitation
    raise NotFound("This invitation was used or revoked, or has expired. Ask for a new one.")


def makes_account(invitation: Invitation, token: str) -> bool:
    """Whether this link may make the invited account. It never opens one that exists."""
    return (
        invitation.mailed_digest == tokens.digest(token)
        and invitation.opens_sign_up
        and not User.objects.filter(email=invitation.email).exists()
    )


@transaction.atomic
def accept_invitation(*, user: User, token: str) -> Membership:
    invitation = _claim(token, user)
    return admit(invitation.organisation, user, invitation.role, invitation.department)


@transaction.atomic
def admit(
    organisation: Organisation, user: User, role: str, department: Department | None
) -> Membership:
    """Whoever calls has the consent of both sides. A member stays as they are."""
    lock([organisation.pk])
    if member := organisation.members.filter(user=user).first():
        return member
    check_room(user.pk)
    member = organisation.members.create(user=user, role=role, department=department)
    verb = f"joined {department or organisation} as {a_role(role)}"
    log(organisation, Caller(user.space.ref, user_id=user.pk), "member_joined", verb)
    return member


@transaction.atomic
def decline_invitation(*, user: User, token: str) -> None:
    organisation = _claim(token, user).organisation
    caller = Caller(user.space.ref, user_id=user.pk)
    verb = "declined an invitation"
    log(organisation, caller, "invitation_declined", verb, spaces=[], for_managers=True)


@transaction.atomic
def sign_up_by_invitation(*, token: str, password: str) -> Membership:
    invitation = find_invitation(token=token)
    if not makes_account(invitation, token):
        raise Forbidden(f"This link cannot make an account. Sign in as {invitation.email}.")
    user = create_invited_user(email=invitation.email, password=password)
    return accept_invitation(user=user, token=token)


def _claim(token: str, user: User) -> Invitation:
    lock([find_invitation(token=token).organisation_id])
    invitation = find_invitation(token=token)
    if invitation.email != user.email:
        raise Forbidden(f"This invitation is for {invitation.email}. Sign in with that address.")
    Invitation.objects.filter(pk=invitation.pk).delete()
    return invitation
