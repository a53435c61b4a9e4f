from django.apps import AppConfig
from django.db.backends.signals import connection_created


class GatewayConfig(AppConfig):
    name = "gateway"

    def ready(self) -> None:
        from core import hooks
        from gateway import callers, idempotency, pool

        connection_created.connect(pool.replace_if_broken)
        hooks.page_caller.register(callers.page_caller)
        hooks.memories_erased.register(idempotency.scrub_replies)
        hooks.housekeeping.register(idempotency.drop_expired_replies)
