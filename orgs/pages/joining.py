"""The page behind an invitation's link. Only a POST spends it."""

from allauth.account.utils import perform_login
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from accounts.models import User
from accounts.pages.signin import one_time
from core.pages import errors_on, submitted
from orgs.services import joining
from orgs.services.members import a_role


class AccountForm(forms.Form):
    password = forms.CharField(
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


@one_time
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    found = joining.find_invitation(token=token)
    organisation = found.organisation
    user = request.user if isinstance(request.user, User) else None
    makes_account = user is None and joining.makes_account(found, token)
    form = (AccountForm if makes_account else forms.Form)(submitted(request))
    if form.is_valid():
        with errors_on(form):
            if makes_account:
                member = joining.sign_up_by_invitation(token=token, **form.cleaned_data)
                home = reverse("org", args=[organisation.uid])
                return perform_login(request, member.user, redirect_url=home)
            if user and "decline" in request.POST:
                joining.decline_invitation(user=user, token=token)
                messages.success(request, f"Declined the invitation to {organisation.name}.")
                return redirect("orgs")
            if user:
                joining.accept_invitation(user=user, token=token)
                messages.success(request, f"Welcome to {organisation.name}.")
                return redirect("org", organisation.uid)
    context = {
        "form": form,
        "invitation": found,
        "role": a_role(found.role),
        "makes_account": makes_account,
        "signup_is_open": settings.SIGNUP == "open",
    }
    return render(request, "orgs/invitation.html", context)
