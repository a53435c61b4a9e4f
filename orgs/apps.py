from django.apps import AppConfig


class OrgsConfig(AppConfig):
    name = "orgs"
    verbose_name = "Organisations"

    def ready(self) -> None:
        from core import hooks
        from orgs import reach

        hooks.widen_caller.register(reach.widen)
