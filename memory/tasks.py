from celery import shared_task
from django.db.models import Q

from memory.chores import Handler, run_due_chores
from memory.conflicts.judging import judge_conflicts
from memory.decisions.rewriting import rewrite_decisions
from memory.index.rebuild import reindex_space
from memory.index.tuning import tune_space
from memory.index.upkeep import request_reindexing, request_tuning
from memory.models import Chore

HANDLERS: dict[str, Handler] = {
    Chore.Kind.INDEX: reindex_space,
    Chore.Kind.TUNE: tune_space,
    Chore.Kind.JUDGE: judge_conflicts,
    Chore.Kind.REWRITE: rewrite_decisions,
}


@shared_task
def run_chores() -> None:
    run_due_chores(HANDLERS)


@shared_task
def sweep() -> None:
    """Find work that nobody asked for, or whose wake-up was lost, and do it."""
    request_reindexing()
    request_tuning(Q(chores=None))
    run_due_chores(HANDLERS)
