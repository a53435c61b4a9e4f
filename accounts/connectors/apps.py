from django.apps import AppConfig


class ConnectorsConfig(AppConfig):
    name = "accounts.connectors"
    label = "connectors"

    def ready(self) -> None:
        from accounts.connectors import retention
        from core import hooks

        hooks.housekeeping.register(retention.drop_spent_tokens)
        hooks.housekeeping.register(retention.drop_unused_clients)
