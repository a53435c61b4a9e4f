from django.apps import AppConfig


class MemoryConfig(AppConfig):
    name = "memory"

    def ready(self) -> None:
        from core import hooks
        from memory import retention

        hooks.housekeeping.register(retention.purge_due)
