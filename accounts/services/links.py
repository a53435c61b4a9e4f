"""One-time links. Checking one leaves it usable, so a link preview does not spend it."""

from datetime import timedelta

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from oauth2_provider.models import Grant

from accounts import tokens
from accounts.models import SignInLink, User
from accounts.services.addresses import mark_confirmed
from accounts.services.keys import end_key
from accounts.services.users import clean_email, find_or_create_user
from core import hooks
from core.audit import audit
from core.errors import Forbidden, NotFound

LOGIN_LINK_LIFE = timedelta(hours=1)
SETUP_LINK_LIFE = timedelta(days=7)

_LOGIN_GONE = "This sign-in link was used or has expired. `fernery login-link` makes a new one."
_SETUP_GONE = (
    "This set-up link was used or has expired. "
    "Until there is an owner, the server prints a new one each time it starts."
)


def login_link(*, email: str, reset_factors: bool = False) -> str:
    """The path of a link that signs this user in once. It still asks for a second factor."""
    address = clean_email(email)
    user = User.objects.filter(email=address).first()
    if user is None:
        raise NotFound(f"No account has the address {address}. `fernery key create` makes one.")
    if not user.is_active:
        raise Forbidden(f"{address} is deactivated. Activate the account in the admin first.")
    if reset_factors and Authenticator.objects.filter(user=user).delete()[0]:
        audit("account.second_factor_removed", user_id=user.pk, subject="All", actor="An operator")
    audit("sign_in.link_made", user_id=user.pk, actor="An operator")
    return f"/accounts/link/{_issue(user, LOGIN_LINK_LIFE)}/"


def check_login_link(*, token: str) -> User:
    """Whom the link would sign in; NotFound if it no longer works."""
    link = _live(token).filter(user__is_active=True).select_related("user").first()
    if link is None or link.user is None:
        raise NotFound(_LOGIN_GONE)
    return link.user


def redeem_login_link(*, token: str) -> User:
    user = check_login_link(token=token)
    # Of several requests that race, only one deletes the row.
    deleted, _ = _live(token).delete()
    if not deleted:
        raise NotFound(_LOGIN_GONE)
    return user


def owner_setup_link() -> str | None:
    """The path of a link that sets up the owner; None once there is one."""
    return None if _has_owner() else f"/setup/{_issue(None, SETUP_LINK_LIFE)}/"


def check_setup_link(*, token: str) -> None:
    """NotFound if the link no longer works."""
    if _has_owner() or not _live(token).filter(user=None).exists():
        raise NotFound(_SETUP_GONE)


@transaction.atomic
def redeem_setup_link(*, token: str, email: str, password: str) -> User:
    """Make the owner. An account that has the address is taken over, with its memories."""
    # Each start prints a link, so different ones can race to make the one owner.
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended('owner set-up', 0))")
    check_setup_link(token=token)
    user = find_or_create_user(email=email)
    # One made by `fernery key create` has neither, and its keys are the operator's own.
    if user.has_usable_password() or SocialAccount.objects.filter(user=user).exists():
        for key in user.keys.filter(revoked_at=None):
            end_key(key, actor="The owner's set-up")
        for shut_out in hooks.account_changed_hands:
            shut_out(user.pk)
    user.set_password(password)
    user.is_active = user.is_staff = user.is_superuser = True
    user.save()
    mark_confirmed(user)
    # Whoever signed up under this address first must keep no way into the owner's account.
    for model in (Authenticator, SocialAccount, Grant):
        model.objects.filter(user=user).delete()
    SignInLink.objects.filter(user=None).delete()
    return user


def drop_expired_links() -> None:
    SignInLink.objects.filter(expires_at__lte=timezone.now()).delete()


def _has_owner() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def _issue(user: User | None, life: timedelta) -> str:
    token = tokens.new_token()
    SignInLink.objects.create(
        digest=tokens.digest(token), user=user, expires_at=timezone.now() + life
    )
    return token


def _live(token: str) -> QuerySet[SignInLink]:
    return SignInLink.objects.filter(digest=tokens.digest(token), expires_at__gt=timezone.now())
