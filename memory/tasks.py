from celery import shared_task
from django.db.models import Q

from memory.conflicts.judging import judge_conflicts
from memory.decisions.rewriting import rewrite_decisions
from memory.index.rebuild import reindex_space
from memory.index.tuning import tune_space
from memory.index.upkeep import request_reindexing, request_tuning
from memory.jobs import Handler, run_due_jobs
from memory.models import Job

HANDLERS: dict[str, Handler] = {
    Job.Kind.INDEX: reindex_space,
    Job.Kind.TUNE: tune_space,
    Job.Kind.JUDGE: judge_conflicts,
    Job.Kind.REWRITE: rewrite_decisions,
}


@shared_task
def run_jobs() -> None:
    run_due_jobs(HANDLERS)


@shared_task
def sweep() -> None:
    """Find work that nobody asked for, or whose wake-up was lost, and do it."""
    request_reindexing()
    request_tuning(Q(jobs=None))
    run_due_jobs(HANDLERS)
