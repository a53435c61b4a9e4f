"""Organising while the embedder is away, and while memories come and go."""

import pytest

from accounts.models import User
from memory.index.rebuild import reindex_space
from memory.models import Chore, Memory, Node, Pending, Placement, Topic
from memory.organising import organise_space
from tests.support.memory import add_all, at_once, tables_holding, work
from tests.support.topics import notes
from tests.support.upkeep import KILN, PEANUTS, maintain, repeat, talk

pytestmark = pytest.mark.usefixtures("hashed")


def test_a_changed_embedder_and_a_deleted_account_leave_nothing_behind(owner, settings):
    talk(owner, KILN)
    repeat(owner, PEANUTS)
    add_all(owner, notes(40))
    maintain(owner)
    for count, embedder in enumerate(("none", "hash"), 1):
        settings.EMBEDDER = embedder
        add_all(owner, notes(1, seed=count))
        work()
        maintain(owner)
        assert not Pending.objects.exists()
        assert Placement.objects.count() == Memory.objects.filter(passages__gt=0).count()
    User.objects.get(space=owner.caller.space.pk).delete()
    assert tables_holding("kiln") == tables_holding("peanut") == []


@pytest.mark.django_db(transaction=True)
def test_a_run_races_with_adds_moves_and_deletes(owner):
    said = [*talk(owner, KILN), *repeat(owner, PEANUTS)]
    ids = add_all(owner, notes(48))
    maintain(owner)
    add_all(owner, notes(20, seed=1))
    owner.call("memory_maintain")
    results = at_once(
        work,
        lambda: [add_all(owner, notes(3, seed=seed)) for seed in range(2, 6)],
        lambda: [owner.call("memory_update", id=uid, collection="away") for uid in ids[:10]],
        lambda: [owner.call("memory_delete", id=uid) for uid in [*said, *ids[10:16]]],
    )
    assert [each for each in results if isinstance(each, Exception)] == []
    assert not Chore.objects.exclude(error="").exists()
    assert tables_holding("boathouse") == tables_holding("peanut") == []
    maintain(owner)
    assert not Pending.objects.exists()
    sizes = Topic.objects.filter(parent=None).values_list("size", flat=True)
    assert sum(sizes) == Memory.objects.filter(passages__gt=0).count()


def test_memories_organised_midway_through_a_change_of_embedder_are_placed(owner, settings):
    add_all(owner, notes(8))
    work()
    settings.EMBEDDER = "hash:64"
    space_id = owner.caller.space.pk
    for _ in reindex_space(space_id):
        list(organise_space(space_id))
    work()
    assert owner.call("memory_describe")["size"] == 8
    assert not Node.objects.filter(novelty=None).exists()
