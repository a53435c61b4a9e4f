"""Shutting an account out, and letting it back in. No memory is changed or deleted."""

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone

from accounts.models import User
from accounts.services.exports import exports_asked_by
from core.audit import audit
from memory.jobs.files import erase_jobs


@transaction.atomic
def suspend_account(*, user: User) -> bool:
    """Keys, tokens and sockets stop by themselves: each use asks whether the account is active.

    Sessions and sign-in links are deleted, or they would work again once it is restored.
    """
    if not User.objects.filter(pk=user.pk, is_active=True).update(is_active=False):
        return False
    user.links.all().delete()
    erase_jobs(exports_asked_by(user.pk))
    open_sessions = Session.objects.filter(expire_date__gt=timezone.now()).iterator()
    own = [each.pk for each in open_sessions if each.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=own).delete()
    audit("account.suspended", user_id=user.pk, actor="An operator")
    return True


@transaction.atomic
def restore_account(*, user: User) -> bool:
    """An account that its owner closed is being erased, and stays closed."""
    if not User.objects.filter(pk=user.pk, is_active=False, deletion=None).update(is_active=True):
        return False
    audit("account.restored", user_id=user.pk, actor="An operator")
    return True
