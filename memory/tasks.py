from celery import shared_task
from django.db.models import Q

from core import hooks
from memory.bundles.exporting import run_export
from memory.bundles.importing import run_import
from memory.chores import Handler, run_due_chores, wake_worker
from memory.conflicts.judging import judge_conflicts
from memory.consolidation.running import run_maintenance
from memory.decisions.rewriting import rewrite_decisions
from memory.graph.use import drain_use
from memory.images.indexing import index_images
from memory.index.rebuild import reindex_space
from memory.index.tuning import tune_space
from memory.index.upkeep import request_reindexing, request_tuning
from memory.ingest.running import run_ingest
from memory.ingest.sources import poll_due_sources
from memory.jobs import running
from memory.jobs.queue import RUN_JOBS
from memory.models import Chore, Job
from memory.organising import organise_space, request_organising

HANDLERS: dict[str, Handler] = {
    Chore.Kind.INDEX: reindex_space,
    Chore.Kind.IMAGES: index_images,
    Chore.Kind.ORGANISE: organise_space,
    Chore.Kind.TUNE: tune_space,
    Chore.Kind.JUDGE: judge_conflicts,
    Chore.Kind.REWRITE: rewrite_decisions,
}
JOB_HANDLERS: dict[str, running.Handler] = {
    Job.Kind.INGEST: run_ingest,
    Job.Kind.IMPORT: run_import,
    Job.Kind.EXPORT: run_export,
    Job.Kind.MAINTAIN: run_maintenance,
    Job.Kind.DRAFT: lambda turn: hooks.run_draft.provider(turn),
}
# Then the tasks behind it have their turn. The next sweep goes on with the chores.
_STINT_SECONDS = 15


@shared_task
def run_chores() -> None:
    run_due_chores(HANDLERS, seconds=_STINT_SECONDS)


@shared_task
def run_jobs() -> None:
    while running.run_next_job(JOB_HANDLERS):
        pass


@shared_task
def sweep() -> None:
    """Find work that nobody asked for, or whose wake-up was lost, and do it."""
    drain_use()
    find_work()
    if running.due_jobs().exists():
        wake_worker(RUN_JOBS)
    run_chores()


def find_work() -> None:
    request_reindexing()
    request_tuning(Q(chores=None))
    request_organising()
    poll_due_sources()
