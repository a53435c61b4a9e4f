"""The pages that depend on mail. On a server that sends none, they do not exist."""

from functools import wraps
from typing import Any

from allauth.account import views as allauth
from allauth.account.stages import EmailVerificationStage, LoginStageController
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts.signin.adapter import OPENED_CONFIRMATION
from core.pages.views import View


def needs_mail(view: View) -> View:
    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if not settings.SENDS_MAIL:
            raise Http404
        return view(request, **arguments)

    return wrapper


class ConfirmView(allauth.ConfirmEmailView):
    """The link proves the mailbox, and counts only beside a sign-in to the account that asked.

    Otherwise one click would put a person's address on an account whose password a stranger chose.
    """

    def dispatch(self, request: HttpRequest, key: str) -> HttpResponse:
        try:
            address = self.get_object().email_address
        except Http404:
            return render(request, "account/email_confirm.html", status=404)
        waiting = LoginStageController.enter(request, EmailVerificationStage.key)
        known = waiting.login.user if waiting else request.user
        if known and known.pk == address.user_id:
            return super().dispatch(request, key=key)
        if not request.user.is_authenticated:
            request.session[OPENED_CONFIRMATION] = key
        context = {"email": address.email, "must_sign_in": True}
        return render(request, "account/email_confirm.html", context)


class AddressView(allauth.EmailView):
    def post(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        if "action_primary" in request.POST:
            # Only confirming an address may make it the account's.
            return redirect("account_email")
        return super().post(request, *arguments, **options)
