"""Signing in through GitHub, Google or OpenID Connect.

A provider opens only an account that was connected to it from the inside, or that it made. An
address alone never opens one, whatever the provider says of it.
"""

import logging
from dataclasses import dataclass
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import render
from django.urls import reverse

from accounts.models import User
from accounts.services import invitations
from accounts.services.addresses import drop_claims_to
from accounts.signin.adapter import closed_page

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Provider:
    id: str
    name: str
    url: str


def providers() -> list[Provider]:
    apps = [each["APP"] for each in settings.SOCIALACCOUNT_PROVIDERS.values()]
    return [
        Provider(app["provider_id"], app["name"], reverse(f"{app['provider_id']}_login"))
        for app in apps
    ]


class SocialAdapter(DefaultSocialAccountAdapter):
    error_messages = DefaultSocialAccountAdapter.error_messages | {
        "no_password": "Choose a password first, or you could not sign in again."
    }

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        if sociallogin.is_existing or sociallogin.state.get("process") == "connect":
            return
        name = sociallogin.provider.name
        verified = [each for each in sociallogin.email_addresses if each.verified]
        if not verified:
            _refuse(request, f"{name} gave no verified address. Verify yours there, and try again.")
        invited = (each for each in verified if invitations.is_invited(each.email))
        address = next(invited, verified[0])
        address.email, address.primary = User.objects.normalize_email(address.email), True
        if User.objects.filter(email=address.email).exists():
            _refuse(
                request,
                f"{address.email} already has an account. Sign in to it another way, "
                f"then connect {name} on the account page.",
            )
        drop_claims_to(address.email)
        sociallogin.email_addresses, sociallogin.user.email = [address], address.email

    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        if settings.SIGNUP == "open" or invitations.is_invited(sociallogin.user.email):
            return True
        raise ImmediateHttpResponse(closed_page(request))

    @transaction.atomic
    def save_user(self, request: HttpRequest, sociallogin: SocialLogin, form: Any = None) -> User:
        user = super().save_user(request, sociallogin, form)
        invitations.spend(user.email)
        return user

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: Any) -> str:
        return reverse("account")

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, **details: Any
    ) -> None:
        if failure := details.get("exception"):
            logger.error("Sign-in through %s failed: %s", provider.name, type(failure).__name__)


def _refuse(request: HttpRequest, why: str) -> NoReturn:
    page = render(request, "socialaccount/authentication_error.html", {"why": why}, status=403)
    raise ImmediateHttpResponse(page)
