from django.apps import AppConfig
from django.db.models.signals import pre_delete


class MarketplaceConfig(AppConfig):
    name = "marketplace"

    def ready(self) -> None:
        from core import hooks, pages
        from marketplace.installing import changes, labels, waiting
        from marketplace.publishing import erasing
        from memory.jobs.running import HANDLED_ABOVE
        from memory.models import Job

        hooks.memories_erasing.register(erasing.erase_items)
        hooks.memories_erasing.register(labels.forget_memories)
        # A signal, because deleting a user deletes its publisher without calling any service.
        pre_delete.connect(labels.forget_publisher, sender=self.get_model("Publisher"))
        HANDLED_ABOVE[Job.Kind.INSTALL] = changes.run_job
        pages.waiting.add(pages.Waiting(find=waiting.matters, order=260))
