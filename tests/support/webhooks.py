"""Webhooks to a receiver on loopback."""

import pytest

from tests.fakes.receiver import Receiver
from webhooks import services
from webhooks.arguments import NewWebhook
from webhooks.models import Webhook


@pytest.fixture
def receiver(settings):
    with Receiver() as started:
        settings.FETCH_ALLOWED_HOSTS = [started.host]
        yield started


def subscribe(person, receiver, **terms):
    wanted = NewWebhook(url=receiver.url, **terms)
    return services.create_webhook(caller=person.caller, wanted=wanted)


def admin_rows(owner):
    webhook = Webhook.objects.create(user=owner.user, url="http://127.0.0.1:9/hook", events=[])
    webhook.deliveries.create(type="memory.created", data={"ids": []})
