"""Sending and revoking invitations.

Each has two links. Either admits the account that has the invited address. Only the mailed one,
which the inviter never sees, proves control of that mailbox, and so may also make the account.
"""

import math
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from django.conf import settings
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from accounts import mail, tokens
from accounts.models import User
from accounts.services.users import clean_email
from core import limits
from core.caller import Caller
from core.errors import Conflict, InvalidArgument, RateLimited, Unavailable
from orgs import directory
from orgs.activity import log
from orgs.arguments import NewInvitation
from orgs.models import Invitation, Mailing, Role
from orgs.services.locking import managing
from orgs.services.members import a_role

LIFE = timedelta(days=limits.INVITATION_DAYS)
_DAY = timedelta(days=1)
_LISTED_AFTER_EXPIRY = timedelta(days=30)

Delivery = Literal["sent", "logged", "failed"]


@dataclass(slots=True)
class Invited:
    invitation: Invitation
    link: str
    """For the inviter to pass on. It is not stored."""
    mail: Delivery | None = None
    """Set once the transaction has committed."""


def invite(*, caller: Caller, org: str, wanted: NewInvitation) -> Invited:
    """Inviting an address again replaces its earlier invitation."""
    with managing(caller, org) as standing:
        organisation, email = standing.organisation, _address(wanted.email)
        if wanted.role == Role.OWNER:
            standing.require_owner()
        if organisation.members.filter(user__email=email).exists():
            raise Conflict(f"email: {email} is already a member.")
        department = directory.optional_department(standing, wanted.department)
        _count_mailing(standing.membership.user_id)
        shown, mailed = tokens.new_token(), tokens.new_token()
        organisation.invitations.filter(email=email).delete()
        invitation = organisation.invitations.create(
            email=email,
            role=wanted.role,
            department=department,
            inviter=standing.membership,
            shown_digest=tokens.digest(shown),
            mailed_digest=tokens.digest(mailed),
            expires_at=timezone.now() + LIFE,
        )
        verb = f"invited someone to {department or organisation} as {a_role(wanted.role)}"
        log(organisation, caller, "invited", verb, spaces=[], for_managers=True)
        invited = Invited(invitation, _link(shown))
        transaction.on_commit(lambda: _mail(invited, _link(mailed)))
    return invited


def revoke_invitation(*, caller: Caller, org: str, uid: str) -> Invitation:
    with managing(caller, org) as standing:
        invitation = directory.find_invitation(standing, uid)
        Invitation.objects.filter(pk=invitation.pk).delete()
        verb = "revoked an invitation"
        log(standing.organisation, caller, "invitation_revoked", verb, spaces=[], for_managers=True)
        return invitation


def drop_old_invitations() -> None:
    now = timezone.now()
    Invitation.objects.filter(expires_at__lte=now - _LISTED_AFTER_EXPIRY).delete()
    Mailing.objects.filter(at__lte=now - _DAY).delete()


def _address(given: str) -> str:
    try:
        return clean_email(given)
    except InvalidArgument as error:
        raise InvalidArgument(f"email: {error.message}") from None


def _count_mailing(user_id: int) -> None:
    # The user's row orders the counts of all their organisations.
    list(User.objects.filter(pk=user_id).select_for_update(no_key=True).values_list("pk"))
    now = timezone.now()
    recent = Mailing.objects.filter(user=user_id, at__gt=now - _DAY).order_by("-at")
    if oldest := recent[limits.INVITATIONS_A_DAY - 1 :].first():
        seconds = math.ceil((oldest.at + _DAY - now).total_seconds())
        raise RateLimited(
            f"A person may send {limits.INVITATIONS_A_DAY} invitations a day. "
            f"Try again in {math.ceil(seconds / 3600)} h.",
            retry_after=seconds,
        )
    Mailing.objects.create(user_id=user_id)


def _link(token: str) -> str:
    # Never the request's host, which its sender chooses.
    return settings.PUBLIC_URL + reverse("invitation", args=[token])


def _mail(invited: Invited, link: str) -> None:
    invitation = invited.invitation
    context = {"invitation": invitation, "role": a_role(invitation.role), "link": link}
    body = render_to_string("orgs/mail/invitation.txt", context)
    try:
        mail.send(invitation.email, f"Join {invitation.organisation.name} on Fernery", body)
    except Unavailable:
        invited.mail = "failed"
    else:
        invited.mail = "logged" if ".console." in settings.EMAIL_BACKEND else "sent"
