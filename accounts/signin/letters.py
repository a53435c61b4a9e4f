"""The words of each mail that allauth sends, by the last part of its template's name."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse

from accounts.mail import Letter
from accounts.signin.devices import device_name

_UNASKED = "If you did not ask for this, ignore it. Nothing has changed."
_CHANGES = {
    "password_changed": "Your password was changed",
    "password_reset": "Your password was reset",
    "password_set": "A password was set for your account",
    "email_changed": "Your account's address was changed",
    "email_deleted": "A change of address was cancelled",
    "totp_activated": "An authenticator app was added to your account",
    "totp_deactivated": "Your authenticator app was removed",
    "recovery_codes_generated": "New recovery codes were made for your account",
    "webauthn_added": "A passkey was added to your account",
    "webauthn_removed": "A passkey was removed from your account",
    "account_connected": "A sign-in provider was connected to your account",
    "account_disconnected": "A sign-in provider was disconnected from your account",
}


def compose(name: str, given: Mapping[str, Any]) -> Letter:
    match name:
        case "email_confirmation" | "email_confirmation_signup":
            days = settings.ACCOUNT_EMAIL_CONFIRMATION_EXPIRE_DAYS
            return Letter(
                "Confirm your address",
                "Confirm that this is your address, to use it with your Fernery account.",
                "Confirm address",
                _public(given["activate_url"]),
                [f"The link works for {days} days.", _UNASKED],
            )
        case "password_reset_key":
            minutes = settings.PASSWORD_RESET_TIMEOUT // 60
            return Letter(
                "Reset your password",
                "Someone asked to reset the password of your Fernery account.",
                "Choose a new password",
                _public(given["password_reset_url"]),
                [f"The link works once, for {minutes} minutes.", _UNASKED],
            )
        case "account_already_exists":
            return Letter(
                "You already have an account",
                "Someone tried to sign up with this address, which has a Fernery account. "
                "Sign in to it, or choose a new password if you do not know it.",
                "Reset your password",
                _public(given["password_reset_url"]),
                [_UNASKED],
            )
        case "unknown_account":
            text = "Someone asked to reset a password, but no active account has this address."
            return Letter("No account has this address", text, notes=[_UNASKED])
    return _notice(_CHANGES.get(name, "Your sign-in settings were changed"), given)


def _notice(change: str, given: Mapping[str, Any]) -> Letter:
    to = f" to {given['to_email']}" if "to_email" in given else ""
    return Letter(
        change,
        f"{change}{to} on {given['timestamp']:%d %B %Y at %H:%M} UTC, "
        f"from {device_name(given['user_agent'])} at {given['ip']}.",
        "Review your account",
        _public(reverse("account")),
        ["If this was not you, reset your password and tell whoever runs this server."],
    )


def _public(url: str) -> str:
    # Never the request's host, which its sender chooses.
    return settings.PUBLIC_URL + urlsplit(url).path
