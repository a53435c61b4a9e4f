from django.apps import AppConfig
from django.db.backends.signals import connection_created


class GatewayConfig(AppConfig):
    name = "gateway"

    def ready(self) -> None:
        from agents_app.chat.journal import went_stale
        from core import hooks
        from gateway import callers, idempotency, pool
        from gateway.sockets import replies

        connection_created.connect(pool.replace_if_broken)
        went_stale.register(replies.announce)
        hooks.page_caller.register(callers.page_caller)
        hooks.memories_erased.register(lambda _space, erased: idempotency.scrub_replies(erased))
        hooks.quotes_erased.register(idempotency.scrub_replies)
        hooks.housekeeping.register(idempotency.drop_expired_replies)
