"""allauth's records of addresses. `User.email` is an account's one address; others are requests."""

from allauth.account.models import EmailAddress
from django.db import transaction

from accounts.models import User


def drop_claims_to(email: str) -> None:
    EmailAddress.objects.filter(email=email).exclude(user__email=email).delete()


@transaction.atomic
def mark_confirmed(user: User) -> None:
    """The mailbox was proved some other way, or the operator vouches for it."""
    drop_claims_to(user.email)
    EmailAddress.objects.filter(user=user).exclude(email=user.email).delete()
    EmailAddress.objects.update_or_create(
        user=user, email=user.email, defaults={"verified": True, "primary": True}
    )
