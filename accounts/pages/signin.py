"""Signing in: allauth's part, and the one-time links. Only a POST spends a link."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.account import views as allauth_views
from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.utils import perform_login
from django import forms
from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from accounts import services
from core.errors import NotFound
from core.pages import errors_on, submitted


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return settings.SIGNUP == "open"


class LoginView(allauth_views.LoginView):
    def get_context_data(self, **given: Any) -> dict[str, Any]:
        is_open = AccountAdapter().is_open_for_signup(self.request)
        return super().get_context_data(**given) | {"signup_is_open": is_open}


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


def home(request: HttpRequest) -> HttpResponse:
    signed_in = request.user.is_authenticated
    return redirect(settings.LOGIN_REDIRECT_URL if signed_in else settings.LOGIN_URL)


@one_time
def sign_in_by_link(request: HttpRequest, token: str) -> HttpResponse:
    account = services.check_login_link(token=token)
    form = LinkForm(submitted(request))
    if not form.is_valid():
        return render(request, "links/sign_in.html", {"form": form, "account": account})
    user = services.redeem_login_link(token=token)
    if password := form.cleaned_data["password"]:
        AccountAdapter().set_password(user, password)
    return perform_login(request, user)


@one_time
def set_up_owner(request: HttpRequest, token: str) -> HttpResponse:
    services.check_setup_link(token=token)
    form = OwnerForm(submitted(request))
    if form.is_valid():
        with errors_on(form):
            owner = services.redeem_setup_link(token=token, **form.cleaned_data)
            return perform_login(request, owner)
    return render(request, "links/set_up.html", {"form": form})
