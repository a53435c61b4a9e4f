import json
from itertools import pairwise

import pytest

from core.errors import InvalidArgument, NotFound
from memory.graph import walking
from memory.graph.walking import expand
from memory.models import Memory
from memory.reading.scope import scope_of
from tests.support.bundles import add
from tests.support.graph import confined, edges, ids, opened
from tests.support.memory import add_all, work

pytestmark = pytest.mark.usefixtures("hashed")


@pytest.fixture
def turns(owner):
    return add_all(owner, [f"turn {n}" for n in range(6)], type="episodic", thread="chat")


def test_time_order_steps_over_what_was_erased_or_dismissed(owner, turns):
    owner.call("memory_delete", id=turns.pop(1))
    owner.call("memory_dismiss", id=turns.pop(2))
    late, early = (add(owner, day, type="episodic", at=day) for day in ("2024-05-02", "2024-05-01"))
    old, new = (add(owner, city, key="city") for city in ("oslo", "bergen"))

    assert edges(owner, "time") == {*pairwise(turns), (early, late), (old, new)}


def test_names_and_conflicts_are_edges_without_a_worker(owner):
    first, second = (
        add(owner, text, entities=["Skerry"]) for text in ("it is blue", "sold in May")
    )
    earlier, later = add_all(
        owner, ["The meeting is at 3pm", "The meeting is at 4pm"], collection="x"
    )

    assert edges(owner, "entity") == {(second, first)}
    assert edges(owner, "conflict") == {(later, earlier)}


def test_each_view_says_when_it_was_cut_short(owner, turns):
    for view in ({}, {"view": "events"}, {"view": "neighbourhood", "id": turns[2], "depth": 3}):
        whole, cut = (owner.call("memory_graph", limit=limit, **view) for limit in (6, 3))

        assert (len(whole["nodes"]), whole["truncated"], whole["why"]) == (6, False, None)
        assert (len(cut["nodes"]), cut["truncated"], len(cut["edges"])) == (3, True, 2)
        assert "limit" in cut["why"]


def test_a_path_is_the_shortest_and_says_why_there_is_none(owner, turns, monkeypatch):
    def path(end, **arguments):
        return owner.call("memory_graph", view="path", id=turns[0], to=end, **arguments)

    owner.call("memory_nest", id=turns[4], parent=turns[1])

    assert ids(path(turns[5])["nodes"]) == [turns[n] for n in (0, 1, 4, 5)]
    assert [edge["kind"] for edge in path(turns[5])["edges"]] == ["time", "nest", "time"]
    assert ids(path(turns[5], edges=["time"])["nodes"]) == turns
    assert ids(path(turns[0])["nodes"]) == turns[:1]
    assert path(add(owner, "apart")).items() >= {"nodes": [], "truncated": False}.items()
    monkeypatch.setattr(walking, "PATH_STEPS", 2)
    assert path(turns[5]).items() >= {"nodes": [], "truncated": True}.items()


def test_exploring_ranks_by_nearness_and_says_by_what(owner, turns):
    found = owner.call("memory_explore", id=turns[0])

    assert ids(found["hits"]) == turns[1:4]
    assert [hit["via"]["source"] for hit in found["hits"]] == turns[:3]
    assert owner.call("memory_explore", id=turns[0], kinds=["wiki"])["hits"] == []
    assert owner.call("memory_explore", query="turn 5")["seeds"][0] == turns[5]
    pks = list(Memory.objects.order_by("pk").values_list("pk", flat=True))
    reached = expand(scope_of(owner.caller), {pks[0]: 1}, 2)
    assert 1 > reached.pop(pks[1]) > reached.pop(pks[2]) > 0 == len(reached)


def test_opening_a_crowded_memory_keeps_its_own_parent_and_says_it_is_cut(owner):
    room, box, *things = add_all(owner, [f"thing {n}" for n in range(6)])
    for inner, outer in [(box, room), *((each, box) for each in things)]:
        owner.call("memory_nest", id=inner, parent=outer)

    found = opened(owner, box, limit=3)

    assert (found["inside"]["id"], ids(found["children"]), found["truncated"]) == (
        room,
        things[:2],
        True,
    )


def test_nothing_is_shown_that_the_caller_may_not_see(owner, outsider):
    box, key = add_all(owner, ["the secret box", "the key box"], collection="home")
    owner.call("memory_nest", id=key, parent=box)
    work()
    owner.call("memory_update", id=box, collection="vault")
    at_home = confined(owner, "home")

    said = [
        opened(at_home, key),
        at_home.call("memory_graph"),
        at_home.call("memory_explore", id=key),
    ]

    assert "secret" not in json.dumps(said)
    assert box not in json.dumps(said)
    for person in (at_home, outsider):
        for tool, arguments in [
            ("memory_open", {}),
            ("memory_explore", {}),
            ("memory_nest", {"parent": None}),
            ("memory_graph", {"view": "neighbourhood"}),
            ("memory_graph", {"view": "path", "to": key}),
        ]:
            with pytest.raises(NotFound):
                person.call(tool, id=box, **arguments)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("memory_graph", {"view": "path", "id": "a"}),
        ("memory_graph", {"edges": ["friend"]}),
        ("memory_explore", {}),
        ("memory_recall", {"query": "a", "hops": 4}),
    ],
)
def test_arguments_that_do_not_fit_are_refused(owner, tool, arguments):
    with pytest.raises(InvalidArgument):
        owner.call(tool, **arguments)
