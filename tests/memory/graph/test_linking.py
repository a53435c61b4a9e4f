import numpy as np
import pytest

from memory.graph import linking, nearest, shelving
from memory.index.whole import Whole, tag_in, unit, whole_vectors
from memory.models import Edge, Memory, Node, NoteName, Pending
from tests.support.bundles import add
from tests.support.graph import edges, ids, opened
from tests.support.ingest import finish, send
from tests.support.memory import add_all, work

pytestmark = pytest.mark.usefixtures("hashed")

WORDS = ["ferry", "harbour", "ticket", "cabin", "storm", "anchor", "deck", "tide", "rope", "gull"]


def sentences(count):
    draw = np.random.default_rng(3)
    return [" ".join(draw.choice(WORDS, 5, replace=False)) + f" n{n}" for n in range(count)]


@pytest.mark.parametrize("embedder", ["hash", "none"])
def test_parents_and_novelty_are_as_defined(owner, settings, embedder):
    settings.EMBEDDER = embedder
    uids = add_all(owner, sentences(14))
    work()
    pks = Memory.objects.values_list("pk", flat=True)
    vectors = whole_vectors(pks, tag_in(owner.caller.space.pk)).vectors
    cosines = vectors[:-1] @ vectors[-1]

    last, first = opened(owner, uids[-1]), opened(owner, uids[0])

    chosen = [uids.index(uid) for uid in ids(last["parents"])]
    assert cosines[chosen] == pytest.approx(np.sort(cosines)[::-1][:8], abs=0.01)
    weights = cosines[chosen] / cosines[chosen].sum()
    assert [each["weight"] for each in last["parents"]] == pytest.approx(weights, abs=0.01)
    assert last["novelty"] == pytest.approx(
        1 - unit(weights @ vectors[chosen]) @ vectors[-1], abs=0.01
    )
    assert (first["parents"], first["novelty"]) == ([], 1)


def test_a_large_shelf_finds_nearly_all_of_the_exact_parents(monkeypatch):
    monkeypatch.setattr(nearest, "EXACT", 200)
    monkeypatch.setattr(nearest, "_COMPARED", 300)
    draw = np.random.default_rng(0)
    vectors = unit(
        draw.normal(size=(60, 32))[draw.integers(60, size=3000)] + draw.normal(size=(3000, 32))
    )
    whole = Whole(np.arange(1, 3001), vectors.astype(np.float32))

    found = nearest.Shelf([whole]).nearest_earlier(whole).ids

    exact = np.tril(vectors @ vectors.T, -1).argsort(axis=1)[:, -8:] + 1
    assert (found < whole.ids[:, None]).all()
    assert np.mean([len(set(a) & set(b)) for a, b in zip(found, exact, strict=True)]) > 0.85 * 8


def test_one_more_memory_in_a_large_collection_is_linked_through_sketches(owner, monkeypatch):
    uids = add_all(owner, texts := sentences(30))
    work()
    monkeypatch.setattr(shelving, "EXACT", 10)
    uid = add(owner, texts[4] + " again")
    work()

    assert ids(opened(owner, uid)["parents"])[0] == uids[4]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("memory_delete", {}),
        ("memory_correct", {"text": "Quite another matter"}),
        ("memory_update", {"collection": "elsewhere"}),
        ("memory_update", {"text": "Quite another matter"}),
    ],
)
def test_a_child_is_linked_again_when_its_parent_goes_or_changes(owner, tool, arguments):
    *_, parent, child = add_all(
        owner, [*sentences(12), "ferry deck tide gull", "ferry deck tide gull x"]
    )
    work()
    before = opened(owner, child)

    owner.call(tool, id=parent, **arguments)
    work()

    after = opened(owner, child)
    assert ids(before["parents"])[0] == parent
    assert parent not in ids(after["parents"])
    assert len(after["parents"]) == 8
    assert after["novelty"] > before["novelty"]


def test_a_parent_erased_while_linking_does_not_come_back(owner, monkeypatch):
    first, doomed, child = add_all(owner, ["ferry deck", "ferry deck tide", "ferry deck tide gull"])
    commit = linking._commit

    def erase_first(*arguments):
        if Memory.objects.filter(uid=doomed).exists():
            owner.call("memory_delete", id=doomed)
        commit(*arguments)

    monkeypatch.setattr(linking, "_commit", erase_first)
    work()

    assert ids(opened(owner, child)["parents"]) == [first]
    assert (Node.objects.count(), Edge.objects.filter(kind="similar").count()) == (2, 1)


def test_a_pin_rewrites_no_edge_and_erasing_a_collection_leaves_none(owner):
    uids = add_all(owner, [*sentences(5), "See [[Timetable]]"])
    work()
    before = set(Edge.objects.values_list("pk"))
    owner.call("memory_pin", id=uids[2])
    work()
    assert set(Edge.objects.values_list("pk")) == before != set()

    owner.call("memory_delete", collection="default")

    assert not [model for model in (Edge, Node, NoteName, Pending) if model.objects.exists()]


def test_nothing_links_across_collections(owner):
    add(owner, "The Skerry ferry sank", title="Ferry", collection="a", type="episodic")
    add(owner, "The Skerry ferry sank, see [[Ferry]]", collection="b", type="episodic")
    add(owner, "We swam because the Skerry ferry sank", collection="c", type="episodic")
    work()

    assert owner.call("memory_graph")["edges"] == []
    assert owner.call("memory_graph", view="events")["edges"] == []


def test_a_repeat_is_a_near_duplicate_and_another_room_is_not(owner):
    told = "Room {} on the top floor of the old harbour office has a projector and a large screen"
    first, _, again = add_all(owner, [told.format(12), told.format(14), told.format(12) + " too"])
    work()

    assert edges(owner, "duplicate") == {(again, first)}


def test_a_wiki_link_resolves_whichever_comes_first(owner):
    early = add(owner, "Read [[tide tables#Spring|this]] and [[Nowhere]]")
    work()
    note = "---\naliases: [Tides]\n---\nHigh water is at noon."
    finish(owner, send(owner, note, "Tide Tables.md"))
    [target] = ids(owner.call("memory_list", source="Tide Tables.md")["items"])
    late = add(owner, "Ask the pilot", metadata={"links": ["notes/Tides", 7], "note": {"a": 1}})
    work()

    assert edges(owner, "wiki") == {(early, target), (late, target)}
    assert ids(opened(owner, target)["links"]["wiki"]) == [early, late]


def test_a_link_with_a_folder_leads_to_that_folders_note(owner):
    def note(file, **more):
        return add(
            owner,
            f"About {file}",
            metadata={"note": file.split("/")[-1], "file": file + ".md", **more},
        )

    _, wanted = note("boats/index"), note("crew/index")
    linking_note = note("boats/skerry", links=["../crew/index"])
    work()

    assert edges(owner, "wiki") == {(linking_note, wanted)}


@pytest.mark.parametrize(
    ("text", "way"),
    [
        ("The crossing was cancelled because of the storm.", "effect"),
        ("Because the storm broke the pier, we drove round.", "effect"),
        ("The broken crane and the storm are old news.", None),
        ("The storm led to a week of repairs.", "effect"),
        ("Low pressure caused the storm.", "cause"),
        ("It was not because of the storm.", None),
        ("Was it late because of the storm?", None),
        ("It may have been caused by the storm.", None),
        ("We sailed because the storm never broke the pier.", None),
        ("We left because of the fog.", None),
    ],
)
def test_only_a_stated_cause_is_tied_to_the_memory_it_names(owner, text, way):
    storm, _, told = add_all(owner, ["A storm broke the pier on Monday.", "Tea is at five.", text])
    work()

    assert edges(owner, "cause") == {"effect": {(storm, told)}, "cause": {(told, storm)}}.get(
        way, set()
    )


def test_two_effects_of_one_cause_are_not_each_others(owner):
    add_all(owner, ["School shut because of the storm.", "We stayed in because of the storm."])
    work()

    assert edges(owner, "cause") == set()


def test_a_decision_that_caused_another_joins_their_premises(owner):
    cheap, tight = add_all(owner, ["Diesel is cheap", "The tank is small"])
    first = owner.call("decision_record", scenario="Engine", choice="Diesel", premises=[cheap])[
        "id"
    ]
    owner.call(
        "decision_record", scenario="Route", choice="Short", premises=[tight], caused_by=[first]
    )

    assert edges(owner, "cause") == {(cheap, tight)}
