"""Passwords, addresses and mail."""

import time
from contextlib import suppress
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.models import EmailAddress, EmailConfirmationHMAC
from allauth.core import ratelimit
from allauth.core.exceptions import ImmediateHttpResponse
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from accounts.mail import send_letter
from accounts.models import User
from accounts.signin import letters
from accounts.signin.devices import SIGNED_IN_AT
from core.audit import audit
from core.errors import Unavailable

OPENED_CONFIRMATION = "opened_confirmation"
"""In the session: the key of a confirmation link, which waits for its account's sign-in."""


def closed_page(request: HttpRequest) -> HttpResponse:
    by_invitation = settings.SIGNUP == "invite"
    return render(request, "account/signup_closed.html", {"by_invitation": by_invitation})


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "The address or the password is not correct.",
        "too_many_login_attempts": "Too many failed attempts. Try again in five minutes.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return settings.SIGNUP == "open"

    def pre_login(self, request: HttpRequest, user: User, **options: Any) -> HttpResponse | None:
        key = request.session.pop(OPENED_CONFIRMATION, None)
        opened = EmailConfirmationHMAC.from_key(key) if key else None
        if opened and opened.email_address.user_id == user.pk:
            opened.confirm(request)
        return super().pre_login(request, user, **options)

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        address = User.objects.normalize_email(credentials.get("email"))
        user_id = User.objects.filter(email=address).values_list("pk", flat=True).first()
        audit("sign_in.failed", user_id=user_id, subject="Wrong password", request=request)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        # allauth's holds the Host header, so each name of the server would have its own count.
        return User.objects.normalize_email(credentials.get("email"))

    def is_reauthentication_required(self, *, app: str, **options: Any) -> bool:
        """Not just after a sign-in, nor of an account that has nothing to be asked for."""
        since = time.time() - self.request.session.get(SIGNED_IN_AT, 0)
        return since >= settings.ACCOUNT_REAUTHENTICATION_TIMEOUT and bool(
            self.get_reauthentication_methods(self.request.user)
        )

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def can_delete_email(self, email_address: EmailAddress) -> bool:
        return email_address.email != email_address.user.email

    def confirm_email(self, request: HttpRequest, email_address: EmailAddress) -> bool:
        # allauth sees a clash only with confirmed addresses, and ours are unique either way.
        if User.objects.filter(email=email_address.email).exclude(pk=email_address.user_id):
            messages.error(request, f"{email_address.email} belongs to another account.")
            return False
        return super().confirm_email(request, email_address)

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        try:
            send_letter(email, letters.compose(template_prefix.rpartition("/")[2], context))
        except Unavailable as error:
            # What was not sent must not count against sending it again.
            ratelimit.clear(self.request, action="confirm_email", key=email)
            page = render(self.request, "account/mail_failed.html", {"error": error}, status=503)
            raise ImmediateHttpResponse(page) from None

    def send_notification_mail(self, *arguments: Any, **options: Any) -> None:
        """The change has been made, whether or not its notice can be sent."""
        with suppress(ImmediateHttpResponse):
            super().send_notification_mail(*arguments, **options)
