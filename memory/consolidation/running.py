"""The job: organise, consolidate, and organise what that made. Each step can be taken again."""

from collections.abc import Callable
from datetime import timedelta

from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from core import limits, llm
from core.caller import Caller
from memory.chores import finish_chore
from memory.consolidation.asking import judge_merges, read_episodes
from memory.consolidation.episodes import propose_episodes
from memory.consolidation.facts import overtaken, propose_facts
from memory.consolidation.groups import LEAST_PRESSURE, propose_groups
from memory.consolidation.profiles import propose_profiles
from memory.consolidation.proposals import Kind, journal, stated
from memory.consolidation.redundancy import propose_archives
from memory.consolidation.run import Run
from memory.consolidation.summaries import summarise_topics
from memory.consolidation.undoing import undo_run
from memory.consolidation.writing import is_adopted, outdated
from memory.graph.diagnostics import diagnose
from memory.graph.use import drain_use
from memory.jobs.turn import Turn
from memory.models import Chore, Collection, Job, Pending, Product
from memory.organising import organise_space
from memory.pending import Stage, add_pending
from memory.reading.scope import scope_of

MEMORIES_A_STEP = 1000


def run_maintenance(turn: Turn) -> None:
    if "undo" in turn.job.options:
        undo_run(turn)
        return
    run = Run(turn)
    for place, (stage, phase) in list(enumerate(_PHASES))[run.state.get("phase", 0) :]:
        turn.advance(stage, place / len(_PHASES))
        phase(run)
        run.state["phase"] = place + 1
        turn.save()
    run.state.clear()


def _organise(run: Run) -> None:
    def tick() -> None:
        run.turn.check()
        run.turn.give_way()

    finish_chore(run.job.space_id, Chore.Kind.ORGANISE, organise_space, tick=tick)


def _measure(run: Run) -> None:
    drain_use()
    scope = scope_of(Caller(run.job.space.ref, collection=run.job.collection))
    pressure = diagnose(scope)["pressure"]
    # What is queued from here on is the next run's, so that a busy space's run ends too.
    run.state["last_row"] = Pending.objects.aggregate(last=Max("pk", default=0))["last"]
    cap = max(1, round(limits.UPKEEP_CHANGES * pressure))
    run.report |= {"dry_run": run.is_dry, "pressure": pressure, "cap": cap, "examined": 0}
    run.report |= {"made": {}, "retired": 0, "archived": 0, "rejected": 0, "model_calls": {}}
    run.report |= {"left_over": {}, "changes": [], "truncated": False}


def _collections(job: Job) -> QuerySet[Collection]:
    collections = Collection.objects.filter(space=job.space_id).order_by("pk")
    return collections.filter(name=job.collection) if job.collection else collections


def _in_each_collection(*steps: Callable[[Run, int], None]) -> Callable[[Run], None]:
    def phase(run: Run) -> None:
        rest = _collections(run.job).filter(pk__gt=run.state.get("collection", 0))
        for pk in rest.values_list("pk", flat=True):
            for step in steps:
                step(run, pk)
            run.state |= {"collection": pk, "memory": 0}
            run.save()
        run.state.pop("collection", None)

    return phase


def _take_queue(run: Run, collection_id: int) -> None:
    """By memory and not by row, so that a dry run, which removes none, meets each once too."""
    rows = Pending.objects.filter(
        stage=Stage.CONSOLIDATE, collection=collection_id, pk__lte=run.state["last_row"]
    )
    queued = rows.order_by("memory").values_list("memory", flat=True).distinct()
    while pks := list(queued.filter(memory__gt=run.state.get("memory", 0))[:MEMORIES_A_STEP]):
        _consolidate(run, collection_id, pks)
        if not run.is_dry:
            rows.filter(memory__in=pks).delete()
        run.state["memory"] = pks[-1]
        run.save()


def _consolidate(run: Run, collection_id: int, pks: list[int]) -> None:
    memories = stated(collection_id).order_by("pk")
    new = list(memories.filter(pk__in=pks))
    stale = [
        product
        for product in dict.fromkeys([*outdated(collection_id, pks), *overtaken(new)])
        if not (is_adopted(product) or run.has_retired(product))
    ]
    survivors = {pk for product in stale for pk in product.inputs}
    touched = list(memories.filter(pk__in=survivors.union(pks))) if stale else new
    proposals = [
        *propose_episodes(touched, stale=stale, run=run),
        *(each for each in propose_facts(touched, stale=stale) if not run.is_done(each.subject)),
        *propose_profiles(touched, is_done=run.is_done),
    ]
    for proposal in proposals:
        if not run.do(proposal) and not run.is_dry:
            add_pending([memory.pk for memory in proposal.inputs], Stage.CONSOLIDATE)
        if run.is_dry:
            run.state["unread"] = run.state.get("unread", 0) + (proposal.asks_left > 0)
    # Last, so that a step that breaks off finds them again, and with them what is to be made anew.
    replaced = [each.subject for proposal in proposals for each in proposal.replaces]
    for product in [*stale, *journal(collection_id, Kind.SUMMARY).filter(subject__in=replaced)]:
        run.retire(product)
    run.report["examined"] += len(new)


def _group(run: Run, collection_id: int) -> None:
    if run.report["pressure"] >= LEAST_PRESSURE:
        for proposal in propose_groups(collection_id):
            run.do(proposal)


def _archive(run: Run, collection_id: int) -> None:
    if (days := run.job.space.archive_after_days) is not None:
        for proposal in propose_archives(
            collection_id, cold_since=timezone.now() - timedelta(days)
        ):
            if run.has_room:
                run.do(proposal)
            else:
                run.leave("archives")


def _with_model(phase: Callable[[Run], None]) -> Callable[[Run], None]:
    return lambda run: phase(run) if llm.is_configured() else None


def _pass_own_on(run: Run) -> None:
    """What the run made has come round the queue, and is nothing new."""
    if not run.is_dry:
        own = Product.objects.filter(Q(run=run.job) | Q(retired_by=run.job)).values("memory")
        Pending.objects.filter(stage=Stage.CONSOLIDATE, memory__in=own).delete()


_PHASES: list[tuple[str, Callable[[Run], None]]] = [
    ("organising", _organise),
    ("measuring", _measure),
    ("consolidating", _in_each_collection(_take_queue, _group, _archive)),
    ("asking the model", _with_model(_in_each_collection(read_episodes, judge_merges))),
    ("organising", _organise),
    ("summarising", _with_model(_in_each_collection(summarise_topics))),
    ("finishing", _pass_own_on),
]
