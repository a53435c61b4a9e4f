"""Dry runs, second runs, undoing, erasure, archiving and beat."""

import random
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from core import limits
from core.errors import InvalidArgument, NotFound
from core.registry import call
from memory.consolidation import running
from memory.consolidation.run import Run
from memory.consolidation.starting import set_upkeep, start_due_runs
from memory.consolidation.undoing import purge_retired
from memory.jobs.turn import GaveWay, Turn
from memory.models import Edge, Job, Memory, Product
from tests.support.bundles import counts, exported, import_
from tests.support.memory import add_all, listed, tables_holding, work
from tests.support.upkeep import KILN, PEANUTS, made, maintain, repeat, state, talk, texts

pytestmark = pytest.mark.usefixtures("hashed")

EVERYTHING = {"episode": 1, "fact": 1, "profile": 1}


@pytest.fixture
def said(owner):
    return talk(owner, KILN) + repeat(owner, PEANUTS)


def plan(run):
    changes = run["report"]["changes"]
    return sorted((change["action"], change["kind"], change["from"]) for change in changes)


@pytest.mark.parametrize("seed", range(2))
def test_after_any_changes_a_dry_run_predicts_a_second_is_idle_and_undo_restores(
    owner, monkeypatch, seed
):
    monkeypatch.setattr(running, "MEMORIES_A_STEP", 7)
    draw, ids = random.Random(seed), []
    things = ["a kiln", "a canoe", "a cello", "a telescope", "a greenhouse"]
    for round_ in range(3):
        for uid in draw.sample(ids, min(len(ids), 3)):
            ids.remove(uid)
            tool = draw.choice(["memory_dismiss", "memory_delete", "memory_update"])
            owner.call(tool, id=uid, **{"text": f"I sold {uid}."} if "update" in tool else {})
        for thread in "abc":
            turns = [
                (draw.choice(["Mira", "Tomas"]), f"I repaired {each}.")
                for each in draw.sample(things, 3)
            ]
            ids += talk(owner, turns, thread=thread, at=f"2024-03-01T10:{round_}0:00Z")
        ids = list(dict.fromkeys(ids))
        work()
        before = state()
        dry = maintain(owner, dry_run=True)
        assert state() == before
        real = maintain(owner)
        assert plan(real) == plan(dry) != []
        after = state()
        assert maintain(owner)["report"]["changes"] == []
        assert state() == after
    maintain(owner, undo=real["job_id"])
    assert state() == before
    assert maintain(owner)["report"]["changes"] == []


def test_a_run_that_gives_way_or_breaks_off_ends_the_same(owner, said, monkeypatch):
    def give_way(turn):
        if turn.job.stage == "consolidating" and turn.job.state.get("memory"):
            raise GaveWay

    def break_once(run, proposal):
        monkeypatch.setattr(Run, "do", do)
        do(run, proposal)
        raise OSError

    do = Run.do
    monkeypatch.setattr(running, "MEMORIES_A_STEP", 4)
    monkeypatch.setattr(Turn, "give_way", give_way)
    monkeypatch.setattr(Run, "do", break_once)
    uid = owner.call("memory_maintain")["job_id"]
    work()
    work()
    assert owner.call("memory_maintain", id=uid)["report"]["made"] == EVERYTHING


@pytest.mark.parametrize("how", ["memory_dismiss", "memory_delete", "undo"])
def test_what_the_owner_turned_down_is_not_made_again(owner, said, how):
    run = maintain(owner)
    assert run["report"]["made"] == EVERYTHING
    if how == "undo":
        assert maintain(owner, undo=run["job_id"])["report"]["removed"] == 3
    else:
        for change in run["report"]["changes"]:
            owner.call(how, id=change["id"])
    for uid in said:
        owner.call("memory_update", id=uid, tags=["seen"])
    assert maintain(owner)["report"]["changes"] == []


def test_undo_keeps_a_fact_that_the_owner_pinned(owner, said):
    run = maintain(owner)
    owner.call("memory_pin", id=made(owner, "fact")[0]["id"])
    assert maintain(owner, undo=run["job_id"])["report"]["kept"] == 1
    assert (texts(owner, "fact"), texts(owner, "episode")) == ([PEANUTS], [])


def test_deleting_erases_from_all_that_was_derived_and_the_rest_is_made_again(owner, said):
    maintain(owner, dry_run=True)
    first = maintain(owner)
    talk(owner, [("Mira", "I mix my own celadon.")], at="2024-03-01T10:05:00Z")
    second = maintain(owner)
    assert second["report"]["retired"] == 2
    owner.call("memory_delete", id=said[2])
    assert tables_holding("stoneware") == []
    assert "stoneware" not in str(owner.call("memory_maintain", id=first["job_id"]))
    maintain(owner)
    assert "celadon" in texts(owner, "episode")[0]
    assert "celadon" in texts(owner, "profile")[0]
    maintain(owner, undo=second["job_id"])
    assert tables_holding("stoneware") == []
    owner.call("memory_delete", collection="default")
    assert not Product.objects.exists()


def test_what_was_retired_is_purged_with_its_run(owner, said):
    maintain(owner)
    owner.call("memory_dismiss", id=said[1])
    maintain(owner)
    purge_retired()
    assert len(made(owner, "episode", status="archived")) == 1
    Job.objects.all().delete()
    purge_retired()
    assert [each["status"] for each in made(owner, "episode", status="all")] == ["current"]


def near_copies(owner, pairs):
    ids = [add_all(owner, pair) for pair in pairs]
    work()
    for pair in ids:
        older, newer = (Memory.objects.get(uid=uid) for uid in pair)
        Edge.objects.get_or_create(source=newer, target=older, kind=Edge.Kind.DUPLICATE)
    Memory.objects.update(revised_at=F("revised_at") - timedelta(days=100), contested=False)
    return ids


def test_only_cold_redundant_memories_are_archived_and_only_if_turned_on(owner):
    [(spare, _), _, _, (pinned, _), (used, _)] = near_copies(
        owner,
        [
            ("The shed has a tin roof.", "The old shed has a tin roof."),
            ("Room 12 has a projector.", "Room 14 has a projector."),
            ("Ana owes Ben lunch.", "Ben owes Ana lunch."),
            ("The gate squeaks.", "The gate squeaks loudly."),
            ("The pump hums.", "The pump hums loudly."),
        ],
    )
    Memory.objects.filter(uid=pinned).update(pinned=True)
    Memory.objects.filter(uid=used).update(used_at=timezone.now())
    assert maintain(owner)["report"]["archived"] == 0
    set_upkeep(caller=owner.caller, consolidates=True, archive_after_days=90)
    maintain(owner)
    assert listed(owner, status="archived") == ["The shed has a tin roof."]
    owner.call("memory_dismiss", id=spare, restore=True)
    set_upkeep(caller=owner.caller, consolidates=True, archive_after_days=1)
    Memory.objects.update(revised_at=F("revised_at") - timedelta(days=100))
    assert maintain(owner)["report"]["archived"] == 0


def test_pressure_scales_the_cap_and_undo_restores_what_was_archived(owner, monkeypatch):
    monkeypatch.setattr(limits, "UPKEEP_CHANGES", 4)
    things = ["kiln", "canoe", "cello", "ladder", "tent"]
    near_copies(owner, [(f"The {each} leaks.", f"The {each} leaks badly.") for each in things])
    set_upkeep(caller=owner.caller, consolidates=True, archive_after_days=90)
    before = state()
    run = maintain(owner)
    cap = round(4 * run["report"]["pressure"])
    assert (run["report"]["archived"], run["report"]["left_over"]) == (cap, {"archives": 5 - cap})
    maintain(owner, undo=run["job_id"])
    assert state() == before


def test_beat_starts_a_run_only_for_a_quiet_space_with_something_new(owner, teammate, outsider):
    for person in owner, teammate:
        talk(person, KILN)
    set_upkeep(caller=teammate.caller, consolidates=False, archive_after_days=None)
    work()
    start_due_runs()
    assert not Job.objects.exists()
    Memory.objects.update(revised_at=F("revised_at") - timedelta(hours=1))
    for _ in range(2):
        start_due_runs()
        work()
        Job.objects.update(finished_at=timezone.now() - timedelta(days=1))
    assert [job.space_id for job in Job.objects.all()] == [owner.caller.space.pk]
    assert len(made(owner, "episode")) == 1


def test_a_run_keeps_to_its_collection_and_its_owner(owner, outsider):
    talk(owner, KILN, collection="one")
    talk(owner, KILN, collection="two")
    narrow = replace(owner.caller, collection="one", capabilities=frozenset({"structure"}))
    uid = call(narrow, "memory_maintain", {}).data["job_id"]
    work()
    assert call(narrow, "memory_maintain", {"id": uid}).text.startswith("Made 1 episode.")
    assert [episode["collection"] for episode in made(owner, "episode")] == ["one"]
    whole = maintain(owner, dry_run=True)["job_id"]
    for caller, arguments in [
        (outsider.caller, {"undo": uid}),
        (narrow, {"id": whole}),
        (owner.caller, {"collection": "three"}),
    ]:
        with pytest.raises(NotFound):
            call(caller, "memory_maintain", arguments)
    for arguments in {"undo": whole}, {"undo": uid, "dry_run": True}:
        with pytest.raises(InvalidArgument):
            owner.call("memory_maintain", **arguments)


def test_a_bundle_carries_facts_and_a_run_makes_the_structure_again(owner, teammate, said):
    maintain(owner)
    bundle = exported(owner)
    stored = len(listed(owner))
    assert counts(import_(owner, bundle)) == (0, 0, stored)
    assert counts(import_(teammate, bundle)) == (stored, 0, 0)
    assert maintain(teammate)["report"]["made"] == {"episode": 1, "profile": 1}
    assert counts(import_(teammate, bundle)) == (0, 0, stored)
    assert listed(teammate) == listed(owner)
