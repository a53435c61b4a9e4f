"""Leaving for a sign-in provider, and coming back."""

import logging
from functools import wraps
from typing import Any

from allauth.socialaccount.views import ConnectionsView
from django.contrib import messages
from django.forms import Form
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from requests import RequestException

from accounts.signin.social import providers
from core.pages.views import View

logger = logging.getLogger(__name__)


def through(provider: str, view: View) -> View:
    """allauth's view, for a provider that is configured."""

    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponse:
        name = next((each.name for each in providers() if each.id == provider), None)
        if name is None:
            raise Http404
        try:
            response = view(request, **arguments)
        except (RequestException, KeyError) as error:
            logger.error("Sign-in through %s failed: %s", name, type(error).__name__)
            why = f"{name} is not answering as it should. Try again, or sign in another way."
            return render(
                request, "socialaccount/authentication_error.html", {"why": why}, status=503
            )
        if request.method == "POST" and response.status_code == 302:
            # `form-action` binds every redirect that follows a form, and a provider may pass
            # through hosts that we cannot know. A page that moves on by itself is not bound.
            context = {"name": name, "address": response["Location"]}
            return render(request, "socialaccount/leaving.html", context)
        return response

    return never_cache(wrapper)


class DisconnectView(ConnectionsView):
    """The list itself is on the account page."""

    def get(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        return redirect("account")

    def form_invalid(self, form: Form) -> HttpResponse:
        for problem in form.non_field_errors():
            messages.error(self.request, str(problem))
        return redirect("account")
