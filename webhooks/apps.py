from django.apps import AppConfig


class WebhooksConfig(AppConfig):
    name = "webhooks"

    def ready(self) -> None:
        from core import hooks
        from webhooks import holdings, queueing  # noqa: F401

        hooks.announced.register(queueing.queue_event)
