from collections.abc import Iterator

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from accounts.pages.keys import RotationForm
from core.arguments import parse_arguments
from core.caller import Caller
from core.errors import InvalidArgument
from core.events import EVENTS
from core.pages import EXAMPLES_SHOWN, Example, Matter, errors_on, page, submitted
from core.pages.fields import Line
from memory.rendering import counted
from webhooks import services
from webhooks.arguments import NewWebhook, WebhookChanges
from webhooks.models import Delivery, Webhook
from webhooks.posting import payload_of
from webhooks.signing import secret_of

DELIVERIES_A_PAGE = 30


class ChangeForm(forms.Form):
    url = Line(required=True, widget=forms.TextInput({"inputmode": "url", "autocomplete": "off"}))
    events = forms.MultipleChoiceField(
        choices=EVENTS, required=False, widget=forms.CheckboxSelectMultiple
    )


class NewForm(ChangeForm):
    collection = Line()


@page
def webhook_list(request: HttpRequest, caller: Caller) -> HttpResponse:
    return render(request, "webhooks/list.html", {"webhooks": services.list_webhooks(caller)})


@page
def new_webhook(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = NewForm(submitted(request))
    if form.is_valid():
        with errors_on(form):
            wanted = parse_arguments(NewWebhook, form.cleaned_data)
            return redirect("webhook", services.create_webhook(caller=caller, wanted=wanted).uid)
    return render(request, "webhooks/form.html", {"form": form})


@page
def edit_webhook(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    webhook = services.get_webhook(caller, uid)
    form = ChangeForm(submitted(request), initial={"url": webhook.url, "events": webhook.events})
    if form.is_valid():
        with errors_on(form):
            changes = parse_arguments(WebhookChanges, form.cleaned_data)
            services.change_webhook(caller=caller, uid=uid, changes=changes)
            return redirect("webhook", webhook.uid)
    return render(request, "webhooks/form.html", {"form": form, "webhook": webhook})


@page
def webhook_detail(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    webhook = services.get_webhook(caller, uid)
    if request.method == "POST":
        messages.success(request, _act(request, caller, uid))
        return redirect("webhook", webhook.uid)
    log = webhook.deliveries.order_by("-pk")
    shown = Paginator(log, DELIVERIES_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "webhook": webhook,
        "secret": secret_of(webhook),
        "log": shown,
        "deliveries": [(each, payload_of(each)) for each in shown],
        "is_sending": any(each.status == "pending" and not each.tries for each in shown),
        "failed": log.filter(status=Delivery.Status.FAILED).count(),
        "days": settings.WEBHOOK_DAYS,
    }
    return render(request, "webhooks/detail.html", context)


def _act(request: HttpRequest, caller: Caller, uid: str) -> str:
    match request.POST.get("act"):
        case "test":
            services.send_test(caller=caller, uid=uid)
            return "A test is on its way."
        case "resend":
            queued = services.resend(caller=caller, uid=uid, delivery=request.POST.get("delivery"))
            return f"Sending {counted(queued, 'event', 'events')} again."
        case "start" | "pause" as act:
            changes = WebhookChanges(active=act == "start")
            services.change_webhook(caller=caller, uid=uid, changes=changes)
            return "Started." if changes.active else "Paused."
    raise InvalidArgument("Use one of the buttons on the webhook's page.")


@page
def rotate_secret(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    webhook = services.get_webhook(caller, uid)
    form = RotationForm(submitted(request))
    if form.is_valid():
        services.rotate_secret(caller=caller, uid=uid, **form.cleaned_data)
        messages.success(request, "It has a new secret.")
        return redirect("webhook", webhook.uid)
    return render(request, "webhooks/rotate.html", {"form": form, "webhook": webhook})


@page
def delete_webhook(request: HttpRequest, caller: Caller, uid: str) -> HttpResponse:
    webhook = services.get_webhook(caller, uid)
    if request.method != "POST":
        return render(request, "webhooks/delete.html", {"webhook": webhook})
    services.delete_webhook(caller=caller, uid=uid)
    messages.success(request, f"Deleted the webhook to {webhook.host}.")
    return redirect("webhooks")


def stopped_webhooks(caller: Caller) -> Iterator[Matter]:
    broken = [Webhook.Stop.GONE, Webhook.Stop.FAILING]
    if stopped := list(Webhook.objects.filter(user=caller.user_id or 0, stopped__in=broken)):
        examples = [
            Example(
                text=each.get_stopped_display(),
                url=reverse("webhook", args=[each.uid]),
                where=each.host,
            )
            for each in stopped[:EXAMPLES_SHOWN]
        ]
        yield Matter(
            title="Stopped webhooks",
            icon="webhook-off",
            count=len(stopped),
            url=reverse("webhooks"),
            examples=examples,
        )
