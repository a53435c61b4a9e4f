"""The operator's invitations to sign up. A link is their word that the address is right."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts import tokens
from accounts.mail import Letter, send_letter
from accounts.models import SignUpInvitation, User
from accounts.services.addresses import mark_confirmed
from accounts.services.users import clean_email
from core import limits
from core.audit import audit
from core.errors import Conflict, Forbidden, NotFound, Unavailable

_GONE = "This invitation was used or revoked, or has expired. Ask for a new one."


@dataclass(frozen=True, slots=True)
class Invited:
    invitation: SignUpInvitation
    link: str
    """Shown once: only its digest is stored."""
    delivery: str
    """A sentence that says whether it was mailed."""


def check_invitable(email: str) -> str:
    address = clean_email(email)
    if settings.SIGNUP == "closed":
        raise Forbidden("Sign-up is closed. Set FERNERY_SIGNUP to `invite` to send invitations.")
    if User.objects.filter(email=address).exists():
        raise Conflict(f"{address} already has an account.")
    return address


def invite(*, email: str) -> Invited:
    """Inviting an address again replaces its earlier link."""
    token, now = tokens.new_token(), timezone.now()
    expires_at = now + timedelta(days=limits.INVITATION_DAYS)
    invitation, _ = SignUpInvitation.objects.update_or_create(
        email=check_invitable(email),
        defaults={"digest": tokens.digest(token), "created_at": now, "expires_at": expires_at},
    )
    link = f"{settings.PUBLIC_URL}/accounts/invitation/{token}/"
    return Invited(invitation, link, _deliver(invitation.email, link))


def find(*, token: str) -> SignUpInvitation:
    invitation = _live().filter(digest=tokens.digest(token)).first()
    if invitation is None or User.objects.filter(email=invitation.email).exists():
        raise NotFound(_GONE)
    return invitation


@transaction.atomic
def accept(*, token: str, password: str) -> User:
    return create_invited_user(email=find(token=token).email, password=password)


@transaction.atomic
def create_invited_user(*, email: str, password: str) -> User:
    try:
        user = User.objects.create_user(email, password)
    except IntegrityError:
        raise Conflict(f"{email} now has an account. Sign in to it.") from None
    mark_confirmed(user)
    spend(email)
    audit("account.created", user_id=user.pk, subject="By invitation")
    return user


def is_invited(email: str) -> bool:
    return _live().filter(email=User.objects.normalize_email(email)).exists()


def spend(email: str) -> None:
    SignUpInvitation.objects.filter(email=email).delete()


def drop_expired_invitations() -> None:
    SignUpInvitation.objects.filter(expires_at__lte=timezone.now()).delete()


def _live() -> QuerySet[SignUpInvitation]:
    live = SignUpInvitation.objects.filter(expires_at__gt=timezone.now())
    return live.none() if settings.SIGNUP == "closed" else live


def _deliver(email: str, link: str) -> str:
    if not settings.SENDS_MAIL:
        return "This server sends no mail, so pass the link on yourself."
    letter = Letter(
        "You are invited to Fernery",
        "You are invited to make an account on Fernery, long-term memory for your AI agents.",
        "Create your account",
        link,
        [f"The link works once, for {limits.INVITATION_DAYS} days. Do not forward it."],
    )
    try:
        send_letter(email, letter)
    except Unavailable as error:
        return f"{error.message} The link works, so pass it on yourself."
    return f"The link was mailed to {email}."
