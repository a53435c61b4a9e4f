from django.apps import AppConfig


class MemoryConfig(AppConfig):
    name = "memory"

    def ready(self) -> None:
        from core import hooks
        from memory import retention
        from memory.files.sweeping import sweep_files

        hooks.housekeeping.register(retention.purge_due)
        hooks.housekeeping.register(sweep_files)
