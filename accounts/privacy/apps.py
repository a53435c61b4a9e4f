from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class PrivacyConfig(AppConfig):
    name = "accounts.privacy"

    def ready(self) -> None:
        from accounts.privacy import auditing, exporting, retention
        from core import hooks
        from memory.jobs.running import HANDLED_ABOVE
        from memory.models import Job

        hooks.audited.register(auditing.record)
        hooks.housekeeping.register(retention.purge)
        HANDLED_ABOVE[Job.Kind.ACCOUNT] = exporting.run_export
        autodiscover_modules("holdings")
