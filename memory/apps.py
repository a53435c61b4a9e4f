from django.apps import AppConfig


class MemoryConfig(AppConfig):
    name = "memory"

    def ready(self) -> None:
        from core import hooks
        from memory import retention
        from memory.bundles.results import forget_exports
        from memory.consolidation.starting import start_due_runs
        from memory.consolidation.undoing import forget_products, purge_retired
        from memory.files.sweeping import sweep_files
        from memory.graph.linking import forget_edges
        from memory.images.indexing import request_missing
        from memory.jobs.expiry import expire_jobs
        from memory.tree.placing import queue_lapsed, remove_from_trees

        hooks.memories_erasing.register(remove_from_trees)
        hooks.memories_erasing.register(forget_edges)
        hooks.memories_erasing.register(forget_products)
        hooks.memories_erased.register(forget_exports)
        hooks.housekeeping.register(retention.purge_due)
        hooks.housekeeping.register(expire_jobs)
        hooks.housekeeping.register(queue_lapsed)
        hooks.housekeeping.register(purge_retired)
        hooks.housekeeping.register(start_due_runs)
        hooks.housekeeping.register(sweep_files)
        hooks.housekeeping.register(request_missing)
