"""allauth tells of sign-ins and changes only by signals. These pass them to the audit log."""

import time
from collections.abc import Callable
from typing import Any

from allauth.account import signals as account
from allauth.account.authentication import get_authentication_records
from allauth.mfa import signals as mfa
from allauth.socialaccount import signals as social
from django.contrib.auth.signals import user_logged_out
from django.dispatch import Signal
from django.http import HttpRequest

from accounts.models import User
from accounts.services.addresses import mark_confirmed
from accounts.signin.devices import SEEN_AT, SIGNED_IN_AT
from accounts.signin.social import providers
from core.audit import audit

_WAYS = {
    "password": "Password",
    "totp": "Authenticator app",
    "recovery_codes": "Recovery codes",
    "webauthn": "Passkey",
}


def connect() -> None:
    account.user_logged_in.connect(_signed_in)
    account.password_reset.connect(_password_reset)
    _log(user_logged_out, "sign_in.ended")
    _log(account.user_signed_up, "account.created")
    _log(account.password_set, "account.password_set")
    _log(account.password_changed, "account.password_changed")
    _log(account.password_reset, "account.password_reset")
    _log(account.email_confirmed, "account.address_confirmed", _address)
    _log(mfa.authenticator_added, "account.second_factor_added", _factor)
    _log(mfa.authenticator_removed, "account.second_factor_removed", _factor)
    _log(mfa.authenticator_reset, "account.second_factor_renewed", _factor)
    _log(mfa.authentication_failed, "sign_in.failed", _wrong_factor)
    _log(social.social_account_added, "account.provider_connected", _provider)
    _log(social.social_account_removed, "account.provider_disconnected", _provider)


def _signed_in(request: HttpRequest, user: User, way: str = "", **_: Any) -> None:
    request.session[SIGNED_IN_AT] = request.session[SEEN_AT] = time.time()
    names = _WAYS | {each.id: each.name for each in providers()}
    steps = get_authentication_records(request, user)
    used = [names.get(step.get("type") or step.get("provider") or step["method"]) for step in steps]
    subject = ", ".join(dict.fromkeys(filter(None, [way, *used])))
    audit("sign_in.succeeded", user_id=user.pk, subject=subject, request=request)


def _password_reset(user: User, **_: Any) -> None:
    mark_confirmed(user)


Described = tuple[int | None, str]
"""The account, and the subject."""


def _user(user: User | None, **_: Any) -> Described:
    return user.pk if user else None, ""


def _address(email_address: Any, **_: Any) -> Described:
    return email_address.user_id, email_address.email


def _factor(user: User, authenticator: Any, **_: Any) -> Described:
    return user.pk, _WAYS[authenticator.type]


def _wrong_factor(user: User | None = None, **_: Any) -> Described:
    return user.pk if user else None, "Wrong second factor"


def _provider(sociallogin: Any = None, socialaccount: Any = None, **_: Any) -> Described:
    linked = socialaccount or sociallogin.account
    names = {each.id: each.name for each in providers()}
    return linked.user_id, names.get(linked.provider, linked.provider)


def _log(signal: Signal, action: str, describe: Callable[..., Described] = _user) -> None:
    def receiver(request: HttpRequest | None = None, **given: Any) -> None:
        user_id, subject = describe(**given)
        audit(action, user_id=user_id, subject=subject, request=request)

    signal.connect(receiver, weak=False, dispatch_uid=action)
