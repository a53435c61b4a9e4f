"""What was derived, as its origins change, travel in a bundle and are erased."""

from dataclasses import replace

import pytest

from core.errors import NotFound
from core.registry import call
from memory.models import Pending, Space
from tests.support.bundles import bundle_of, import_, texts_in
from tests.support.memory import add_all, listed, tables_holding, work
from tests.support.topics import notes
from tests.support.upkeep import KILN, PEANUTS, maintain, repeat, talk, texts

pytestmark = pytest.mark.usefixtures("hashed")

BOTH = "Ana lives in Porto and works at Acme."
MOVED = "Ana lives in Oslo and works at Acme."


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("memory_dismiss", {}),
        ("memory_update", {"text": MOVED}),
        ("memory_correct", {"text": MOVED}),
        ("memory_update", {"collection": "elsewhere"}),
    ],
)
def test_statements_end_with_the_words_they_were_split_from(owner, tool, arguments):
    [uid] = add_all(owner, [BOTH])
    _, acme = owner.call("memory_decompose", id=uid, store=True)["ids"]
    owner.call("memory_update", id=uid, tags=["people"])
    work()
    assert len(texts(owner, "statement")) == 2
    owner.call("memory_pin", id=acme)
    owner.call(tool, id=uid, **arguments)
    work()
    assert texts(owner, "statement") == ["Ana works at Acme."]


@pytest.mark.parametrize("meanwhile", [work, lambda: None])
def test_splitting_an_edited_memory_gives_what_it_now_says(owner, meanwhile):
    [uid] = add_all(owner, [BOTH])
    owner.call("memory_decompose", id=uid, store=True)
    owner.call("memory_update", id=uid, text=MOVED)
    meanwhile()
    owner.call("memory_decompose", id=uid, store=True)
    work()
    assert sorted(texts(owner, "statement")) == ["Ana lives in Oslo.", "Ana works at Acme."]


def test_an_imported_fact_is_the_same_and_goes_with_its_origins(owner, teammate):
    talk(owner, KILN)
    repeat(owner, PEANUTS)
    maintain(owner)
    bundle = bundle_of(owner)
    import_(teammate, bundle)
    maintain(teammate)
    assert bundle_of(teammate) == bundle
    owner.call("memory_delete", collection="default")
    said = teammate.call("memory_list", types=["episodic"], author="Mira")["items"]
    teammate.call("memory_correct", id=said[0]["id"], text="I like peanuts.")
    work()
    assert texts(teammate, "fact") == []
    teammate.call("memory_delete", ids=[each["id"] for each in said])
    assert tables_holding("peanut") == []


def test_a_named_assistant_and_a_resolution_make_no_fact(owner):
    message = {"role": "assistant", "name": "Sage", "content": "I recommend oat milk."}
    for day in (1, 2, 3):
        owner.call("memory_add_conversation", messages=[message], thread=f"day {day}")
    repeat(owner, "I won't quit, no matter what.")
    repeat(owner, "I'll keep chasing my dreams!")
    repeat(owner, "I won the Turin regatta with Will.")
    maintain(owner)
    assert texts(owner, "fact") == ["I won the Turin regatta with Will."]


def test_archiving_leaves_the_next_run_nothing_to_mend(owner):
    Space.objects.update(archive_after_days=0)
    long = "Odile keeps eleven hives of dark bees behind the old stone boathouse in Turin"
    add_all(owner, [f"{long}.", "Odile plays the cello.", "Odile teaches geometry."])
    add_all(owner, [f"{long} too."])
    assert maintain(owner)["report"]["made"] == {"profile": 1}
    assert maintain(owner)["report"]["changes"] == []


def test_an_export_keeps_to_its_topics(owner):
    add_all(owner, notes(48))
    maintain(owner)
    topic = owner.call("memory_describe", id="semantic")["children"][0]
    exported = texts_in(bundle_of(owner, topics=[topic["id"]]))
    assert len(exported) == topic["size"] < 48
    assert set(exported) == set(listed(owner, topics=[topic["id"]]))


@pytest.mark.parametrize("embedder", ["hash", "none"])
def test_a_collection_is_hidden_from_another_and_erased_whole(owner, settings, embedder):
    settings.EMBEDDER = embedder
    talk(owner, KILN, collection="pots")
    for n in range(35):
        add_all(owner, ["The kiln is hot."], collection="pots", external_id=str(n))
    add_all(owner, ["The shed is red."], collection="yard")
    run = maintain(owner)
    assert not Pending.objects.exists()
    confined = replace(owner.caller, collection="yard")
    [episode] = owner.call("memory_list", kinds=["episode"])["items"]
    top = owner.call("memory_describe", id="semantic")["children"][0]
    for tool, uid in [
        ("memory_describe", top["id"]),
        ("memory_open", episode["id"]),
        ("memory_maintain", run["job_id"]),
    ]:
        with pytest.raises(NotFound):
            call(confined, tool, {"id": uid})
    for tool, arguments in [
        ("memory_describe", {"id": "semantic"}),
        ("memory_graph", {}),
        ("memory_gather", {"query": "Which stoneware is hot?"}),
        ("memory_recall", {"query": "hot stoneware", "beam": 4, "hops": 2}),
    ]:
        assert "kiln" not in str(call(confined, tool, arguments).data).lower()
    owner.call("memory_delete", collection="pots")
    assert tables_holding("kiln") == []
    assert maintain(owner)["report"]["changes"] == []
