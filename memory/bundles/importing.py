"""The import job: check the whole bundle, decide what is new, then store it step by step."""

from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from functools import partial
from pathlib import Path
from typing import Any

from core.caller import Caller
from core.errors import InvalidArgument, TooLarge
from memory.bundles import links, memories, relations
from memory.bundles.checking import read_bundle
from memory.bundles.from_mem0 import as_bundle
from memory.bundles.matching import match
from memory.bundles.plan import Kind, Plan
from memory.jobs.files import UPLOAD
from memory.jobs.turn import Turn
from memory.reading.scope import scope_of
from memory.web.obtaining import obtain
from memory.writing import room

Step = Callable[[Turn, Plan, list[Any]], AbstractContextManager[None]]
"""Stores a batch, and yields at the end of its transaction."""

PLAN = "plan"
_STEPS: list[tuple[str, Step]] = [
    ("collections", relations.store_collections),
    ("memories", memories.store_memories),
    ("memories", memories.link_successors),
    ("derivations", links.store_derivations),
    ("nesting", links.store_nesting),
    ("conflicts", relations.store_conflicts),
    ("decisions", relations.store_decisions),
    ("outcomes", relations.store_outcomes),
    ("sources", relations.store_sources),
    ("pieces", relations.store_pieces),
]
_CHECKED, _MATCHED, _STORED = 0.06, 0.1, 0.97


def run_import(turn: Turn) -> None:
    job = turn.job
    turn.check()
    if "step" not in job.state:
        _make_plan(turn)
        job.state = {"step": 0, "after": 0}
        turn.save()
    with _open_plan(turn, turn.fetch(PLAN)) as plan:
        total = plan.count("memories") or 1
        for number, (section, step) in list(enumerate(_STEPS))[job.state["step"] :]:
            after = job.state["after"] if number == job.state["step"] else 0
            for last, batch in plan.batches(section, after):
                done = (job.added + job.updated + job.unchanged) / total
                turn.advance("storing", _MATCHED + (_STORED - _MATCHED) * done)
                with step(turn, plan, batch):
                    job.state = {"step": number, "after": last}
                    turn.save()
                turn.give_way()


def _make_plan(turn: Turn) -> None:
    job, path = turn.job, turn.folder / PLAN
    bundle = _fetch(turn) if "url" in job.options else turn.fetch(UPLOAD)
    with _open_plan(turn, path) as plan:
        try:
            checking = partial(_advance, turn, "checking", 0, _CHECKED)
            converted = as_bundle(bundle, partial(checking, 0), job.collection)
            job.report = {"format": "mem0" if converted else "bundle"}
            recorded = read_bundle(converted or bundle, plan, on_progress=checking, warn=turn.warn)
        except (InvalidArgument, TooLarge) as error:
            raise type(error)(f"{job.name} cannot be imported: {error}") from None
        scope = scope_of(Caller(job.space.ref, collection=job.collection))
        match(plan, scope, recorded, partial(_advance, turn, "comparing", _CHECKED, _MATCHED))
        room.expect(job.space_id, partial(_growth, plan))
    turn.keep(PLAN, path)


def _growth(plan: Plan) -> int:
    return sum(
        plan.fate("memories", item.ref).kind == Kind.NEW and room.stands(item.corrected_at)
        for _, batch in plan.batches("memories")
        for item in batch
    )


def _open_plan(turn: Turn, path: Path) -> closing[Plan]:
    return closing(Plan(path, space_id=turn.job.space_id, collection=turn.job.collection))


def _fetch(turn: Turn) -> Path:
    tick = partial(turn.advance, "fetching", 0)
    obtained = obtain(url=turn.job.options["url"], search=None, folder=turn.folder, tick=tick)
    return obtained.documents[0].document.path


def _advance(turn: Turn, stage: str, first: float, last: float, share: float) -> None:
    turn.advance(stage, first + (last - first) * share)
