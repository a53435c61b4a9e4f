from django.apps import AppConfig


class GatewayConfig(AppConfig):
    name = "gateway"

    def ready(self) -> None:
        from core import hooks
        from gateway import callers

        hooks.page_caller.register(callers.page_caller)
