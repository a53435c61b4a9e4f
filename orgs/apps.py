from django.apps import AppConfig


class OrgsConfig(AppConfig):
    name = "orgs"
    verbose_name = "Organisations"

    def ready(self) -> None:
        from core import hooks
        from orgs import reach
        from orgs.lineage import erasing, roots

        hooks.widen_caller.register(reach.widen)
        hooks.memories_erasing.register(erasing.forget_memories)
        hooks.memory_changed.register(roots.note_rewording)
