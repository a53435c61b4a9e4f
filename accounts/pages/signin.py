"""Signing in: allauth's part, and the one-time links. Only a POST spends a link."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from allauth.account import views as allauth_views
from allauth.account.models import Login
from allauth.account.utils import get_next_redirect_url, perform_login
from allauth.mfa.webauthn.internal.flows import perform_passwordless_login
from allauth.mfa.webauthn.views import LoginWebAuthnView
from django import forms
from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from accounts import services
from accounts.services import invitations
from accounts.signin.adapter import AccountAdapter, closed_page
from accounts.signin.factors import passkeys_work
from accounts.signin.social import providers
from core.audit import audit
from core.errors import NotFound
from core.pages import errors_on, submitted


def _ways_in(request: HttpRequest) -> dict[str, Any]:
    return {
        "signup_is_open": settings.SIGNUP == "open",
        "sends_mail": settings.SENDS_MAIL,
        "passkeys_work": passkeys_work(request),
        "providers": providers(),
    }


class LoginView(allauth_views.LoginView):
    def get_context_data(self, **given: Any) -> dict[str, Any]:
        return super().get_context_data(**given) | _ways_in(self.request)


class SignupView(allauth_views.SignupView):
    def get_context_data(self, **given: Any) -> dict[str, Any]:
        return super().get_context_data(**given) | _ways_in(self.request)

    def closed(self) -> HttpResponse:
        return closed_page(self.request)

    @transaction.atomic
    def form_valid(self, form: forms.Form) -> HttpResponse:
        response = super().form_valid(form)
        if response.status_code == HTTPStatus.SERVICE_UNAVAILABLE:
            # The mail did not go, so the same form must work again.
            transaction.set_rollback(True)
        return response


class PasskeyLoginView(LoginWebAuthnView):
    def form_valid(self, form: forms.Form) -> HttpResponse:
        """allauth's forgets the page that the person was going to."""
        passkey = form.cleaned_data["credential"]
        login = Login(user=passkey.user, redirect_url=get_next_redirect_url(self.request))
        return perform_passwordless_login(self.request, passkey, login)


def _new_password(*, required: bool) -> forms.CharField:
    return forms.CharField(
        required=required,
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class LinkForm(forms.Form):
    """Changing a password asks for the old one, so a lost one is replaced here."""

    password = _new_password(required=False)


class InvitedForm(forms.Form):
    password = _new_password(required=True)


class OwnerForm(forms.Form):
    email = forms.EmailField(widget=forms.EmailInput({"autocomplete": "email"}))
    password = _new_password(required=True)


def one_time(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def wrapper(request: HttpRequest, token: str) -> HttpResponse:
        try:
            return view(request, token)
        except NotFound as error:
            return render(request, "links/gone.html", {"error": error}, status=404)

    return never_cache(sensitive_post_parameters()(wrapper))


@one_time
def sign_in_by_link(request: HttpRequest, token: str) -> HttpResponse:
    account = services.check_login_link(token=token)
    form = LinkForm(submitted(request))
    if not form.is_valid():
        return render(request, "links/sign_in.html", {"form": form, "account": account})
    user = services.redeem_login_link(token=token)
    if password := form.cleaned_data["password"]:
        AccountAdapter().set_password(user, password)
        audit("account.password_reset", user_id=user.pk, subject="By link", request=request)
    # The link needs no mail, so it also lets in an account whose mailbox does not exist.
    return perform_login(request, user, "none", signal_kwargs={"way": "One-time link"})


@one_time
def set_up_owner(request: HttpRequest, token: str) -> HttpResponse:
    services.check_setup_link(token=token)
    form = OwnerForm(submitted(request))
    if form.is_valid():
        with errors_on(form):
            owner = services.redeem_setup_link(token=token, **form.cleaned_data)
            return perform_login(request, owner, signal_kwargs={"way": "Set-up link"})
    return render(request, "links/set_up.html", {"form": form})


@one_time
def sign_up_by_invitation(request: HttpRequest, token: str) -> HttpResponse:
    invitation = invitations.find(token=token)
    form = InvitedForm(submitted(request))
    if form.is_valid():
        with errors_on(form):
            user = invitations.accept(token=token, **form.cleaned_data)
            return perform_login(request, user, signal_kwargs={"way": "Invitation"})
    context = {"form": form, "email": invitation.email, "providers": providers()}
    return render(request, "links/sign_up.html", context)
