"""The consent page."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from accounts.connectors import clients, consenting, redirects
from accounts.connectors.consenting import Asking
from accounts.connectors.discovery import SCOPES
from accounts.connectors.protocol import Refusal
from accounts.connectors.targets import Target, targets_of
from accounts.models import User
from accounts.pages.keys import capability_choices
from accounts.public_url import server_url_for
from core.caller import Caller
from core.pages import errors_on, page, submitted
from core.pages.fields import Line


class ConsentForm(forms.Form):
    space = forms.ChoiceField(error_messages={"invalid_choice": "That agent is gone."})
    collection = Line()
    capabilities = forms.MultipleChoiceField(
        choices=lambda: [each for each in capability_choices() if each[0] in SCOPES],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )

    def __init__(self, data: QueryDict | None, asking: Asking, targets: list[Target]) -> None:
        super().__init__(data, initial={"capabilities": asking.capabilities})
        self.targets = {each.space.uid: each for each in targets}
        space: Any = self.fields["space"]
        space.choices = [(uid, each.label) for uid, each in self.targets.items()]


@require_http_methods(["GET", "HEAD", "POST"])
@page
def authorize(request: HttpRequest, caller: Caller) -> HttpResponse:
    """The form is posted to the same address, so both times the request is read the same way."""
    server = server_url_for(request)
    asking = consenting.read_asking(caller=caller, server=server, query=request.GET.dict())
    context = {
        "client": asking.client,
        "publisher": clients.publisher(asking.client),
        "place": redirects.place(asking.redirect_uri),
        "is_local": redirects.is_local(asking.redirect_uri),
    }
    try:
        asking.check()
    except Refusal as refusal:
        # Anyone can register an address, so nobody is sent to one without a click (RFC 9700).
        context |= {"problem": refusal.description, "to": asking.refused(refusal)}
        return render(request, "connectors/faulty.html", context, status=400)

    if "deny" in request.POST:
        denial = Refusal("access_denied", "The person said no.")
        return _hand_back(request, asking.refused(denial), context)
    form = ConsentForm(submitted(request), asking, targets_of(caller))
    if form.is_valid():
        chosen = dict(form.cleaned_data)
        target = form.targets[chosen.pop("space")]
        with errors_on(form):
            user = User.objects.get(pk=caller.user_id or 0)
            to = asking.allow(user=user, target=target, **chosen)
            return _hand_back(request, to, context | {"allowed": True})
    return render(request, "connectors/consent.html", context | {"form": form})


def _hand_back(request: HttpRequest, to: str, context: dict[str, Any]) -> HttpResponse:
    """A page that goes on by itself.

    Chromium holds each redirect after a form, the client's own too, to `form-action`. And an
    app's own scheme opens no page, so the tab would go on showing the form.
    """
    response = render(request, "connectors/returning.html", context | {"to": to})
    response["Refresh"] = f"0; url={to}"
    return response
