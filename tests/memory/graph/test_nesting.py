import random
from contextlib import suppress
from itertools import pairwise

import pytest

from core import limits
from core.errors import Conflict, InvalidArgument, NotFound
from memory.models import Derivation, Edge, Memory
from tests.support.bundles import add, bundle_of, counts, import_
from tests.support.graph import edges, ids, opened
from tests.support.memory import add_all, at_once, listed, work

pytestmark = pytest.mark.usefixtures("hashed")


def nest(person, uid, parent):
    return person.call("memory_nest", id=uid, parent=parent)


def test_a_memory_is_inside_one_other_until_it_is_taken_out(owner):
    box, bag, key = add_all(owner, ["Box", "Bag", "Key"])
    nest(owner, key, box)
    nest(owner, key, bag)
    assert opened(owner, key)["inside"]["id"] == bag
    assert [ids(opened(owner, each)["children"]) for each in (box, bag)] == [[], [key]]

    nest(owner, key, None)

    assert opened(owner, key)["inside"] is None


def test_no_order_of_nesting_makes_a_cycle(owner):
    uids, draw = add_all(owner, [f"Crate {n}" for n in range(6)]), random.Random(1)
    for _ in range(60):
        with suppress(InvalidArgument):
            nest(owner, draw.choice(uids), draw.choice(uids))
        outer = dict(Edge.objects.filter(kind="nest").values_list("source", "target"))
        inside = set(outer)
        for _ in uids:
            inside = {outer[pk] for pk in inside if pk in outer}
        assert not inside


@pytest.mark.django_db(transaction=True)
def test_of_two_opposite_nestings_at_once_one_is_refused(owner):
    a, b = add_all(owner, ["Box", "Bag"])

    results = at_once(lambda: nest(owner, a, b), lambda: nest(owner, b, a))

    assert sorted(isinstance(each, InvalidArgument) for each in results) == [False, True]


def test_joining_two_chains_cannot_pass_the_depth(owner):
    uids = add_all(owner, [f"Crate {n}" for n in range(limits.NESTED_MEMORIES + 1)])
    links = list(pairwise(uids))
    last = links.pop(10)
    for link in links:
        nest(owner, *link)

    with pytest.raises(InvalidArgument, match="at most 32 deep"):
        nest(owner, *last)


def test_a_parent_must_be_ones_own_and_in_the_same_collection(owner, outsider):
    mine = add(owner, "Key")
    with pytest.raises(NotFound):
        nest(owner, mine, add(outsider, "Box"))
    with pytest.raises(InvalidArgument, match="different collections"):
        nest(owner, mine, add(owner, "Box", collection="attic"))


def test_a_correction_takes_its_place_and_an_erased_parent_frees_its_children(owner):
    room, box, key = add_all(owner, ["Room", "Box", "Key"])
    nest(owner, box, room)
    nest(owner, key, box)

    chest = owner.call("memory_correct", id=box, text="Chest")["id"]
    work()

    assert edges(owner, "nest") == {(chest, room), (key, chest)}
    with pytest.raises(Conflict, match="corrected"):
        nest(owner, key, box)
    owner.call("memory_delete", id=chest)
    assert (listed(owner), edges(owner, "nest")) == (["Key", "Room"], set())


def test_nesting_and_derivations_survive_a_bundle(owner, teammate):
    box, key, _ = add_all(owner, ["Box", "Key", "A box with a key"])
    nest(owner, key, box)
    origin, _, summary = Memory.objects.order_by("pk")
    Derivation.objects.create(memory=summary, origin=origin)
    bundle = bundle_of(owner)

    assert counts(import_(teammate, bundle)) == (3, 0, 0)
    assert counts(import_(teammate, bundle)) == (0, 0, 3)

    assert (bundle["nesting"], bundle_of(teammate)) == ([{"memory": 2, "parent": 1}], bundle)
    [(_, their_box)] = edges(teammate, "nest")
    assert [each["text"] for each in opened(teammate, their_box)["derivations"]] == [summary.text]
    teammate.call("memory_delete", id=their_box)
    assert listed(teammate) == ["Key"]


def test_a_bundle_cannot_bring_a_cycle(owner, teammate):
    add_all(owner, ["Box", "Key"])
    cycle = [{"memory": 1, "parent": 2}, {"memory": 2, "parent": 1}]

    job = import_(teammate, bundle_of(owner) | {"nesting": cycle})

    assert "cycle" in job["warnings"][0]
    assert len(edges(teammate, "nest")) == 1
