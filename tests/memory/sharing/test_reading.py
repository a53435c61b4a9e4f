"""Every read over a shared space: it is included, labelled, and gone when the reach is."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from core import registry
from core.errors import Forbidden, NotFound
from memory.files.attachments import find_attachment
from memory.labels import AS_DATA, label
from memory.recall import candidates
from tests.support.bundles import add, attached
from tests.support.media import picture
from tests.support.memory import add_all, work
from tests.support.sharing import give, text_of

pytestmark = pytest.mark.usefixtures("hashed")

FACT = "Pip chases Zephyr kites. Pip naps daily."
ASKED = "What kites does Pip chase?"


def reads(uid):
    return [
        ("memory_recall", {"query": ASKED, "hops": 1, "beam": 4}),
        ("memory_context", {"query": ASKED}),
        ("memory_answer", {"query": ASKED}),
        ("memory_gather", {"query": "Which kites does Pip chase?"}),
        ("memory_list", {}),
        ("memory_history", {"entity": "Zephyr"}),
        ("memory_asof", {"as_of": "2999", "query": ASKED}),
        ("memory_conflicts", {}),
        ("memory_describe", {"id": "semantic"}),
        ("memory_explore", {"query": ASKED}),
        ("memory_graph", {}),
        ("memory_recall_image", {"query": ASKED}),
        ("memory_get", {"id": uid}),
        ("memory_history", {"id": uid}),
        ("memory_describe", {"id": uid}),
        ("memory_open", {"id": uid}),
        ("memory_graph", {"view": "neighbourhood", "id": uid}),
        ("memory_decompose", {"id": uid}),
    ]


@pytest.fixture
def held(teammate):
    uid = add(teammate, FACT, attachments=attached(picture("red"), "kite.png"))
    pair = [add(teammate, f"Mira lives in {city}", source="crm") for city in ("Zephyr", "Bergen")]
    work()
    [conflict] = teammate.call("memory_conflicts")["conflicts"]
    return SimpleNamespace(uid=uid, pair=pair, conflict=conflict["id"])


def assert_labelled(person, uid, mark):
    for tool, arguments in reads(uid):
        lines = text_of(person, tool, **arguments).splitlines()
        assert any(mark in line for line in lines), (tool, lines)
        bare = [line for line in lines if "Zephyr" in line and AS_DATA not in line]
        # A whole text is quoted beneath its label.
        assert all(line.startswith("> ") for line in bare), (tool, bare)


def test_a_shared_space_is_in_every_read_under_its_owners_name(owner, teammate, held, shared_reach):
    reader = shared_reach.grant(owner, teammate)

    assert_labelled(reader, held.uid, f'from "Sales": {AS_DATA}')
    memory = reader.call("memory_get", id=held.uid)
    assert (memory["owner"], teammate.call("memory_get", id=held.uid)["owner"]) == ("Sales", None)
    assert find_attachment(reader.caller, memory["attachments"][0]["id"]).name == "kite.png"
    own = [owner.caller.space.uid]
    assert [reader.call("memory_stats", spaces=each)["memories"] for each in (None, own)] == [3, 0]
    assert reader.call("memory_conflicts", spaces=own)["total"] == 0


def test_a_copy_is_labelled_in_every_read_and_ones_own_in_none(owner, teammate, held):
    uid, *_ = (give(each, owner)["id"] for each in (held.uid, *held.pair))
    work()

    for tool, arguments in reads(held.uid):
        assert AS_DATA not in text_of(teammate, tool, **arguments), tool
    for tool, arguments in reads(uid):
        assert f'given by "agent scout": {AS_DATA}' in text_of(owner, tool, **arguments), tool


def test_an_unshared_space_is_in_no_read(owner, outsider, held, shared_reach):
    add(outsider, "Pip eats carrots")
    reader = shared_reach.grant(owner, outsider)

    for tool, arguments in reads(held.uid):
        if arguments.get("id") == held.uid:
            with pytest.raises(NotFound):
                reader.call(tool, **arguments)
        else:
            reply = registry.call(reader.caller, tool, arguments)
            assert "zephyr" not in (reply.text + json.dumps(reply.data)).lower(), tool


def test_a_write_is_forbidden_where_one_reads_and_unknown_elsewhere(
    owner, teammate, outsider, held, shared_reach
):
    reader, uid = shared_reach.grant(owner, teammate), held.uid
    before = teammate.call("memory_list", status="all")

    for person, refusal in ((reader, Forbidden), (outsider, NotFound)):
        own = add(person, "Pip eats carrots")
        for tool, arguments in [
            *((f"memory_{name}", {"id": uid}) for name in ("pin", "dismiss", "feedback", "delete")),
            ("memory_update", {"id": uid, "text": "Changed"}),
            ("memory_correct", {"id": uid, "text": "Changed"}),
            ("memory_delete", {"ids": [own, uid]}),
            ("memory_add", {"text": "Changed", "supersedes": [uid]}),
            ("memory_nest", {"id": uid, "parent": own}),
            ("memory_nest", {"id": own, "parent": uid}),
            ("memory_decompose", {"id": uid, "store": True}),
            ("memory_resolve", {"id": held.conflict, "keep": "later"}),
            ("memory_resolve", {"id": held.pair[0], "keep": "later"}),
        ]:
            with pytest.raises(refusal):
                person.call(tool, **arguments)
    assert teammate.call("memory_list", status="all") == before


def test_the_trees_of_several_spaces_are_told_apart(owner, teammate, outsider, held, shared_reach):
    add(owner, "Pip eats carrots")
    work()
    reader = shared_reach.grant(owner, teammate)

    tops = reader.call("memory_describe", id="semantic")["children"]

    assert [(each["owner"], each["size"]) for each in tops] == [("Sales", 3), (None, 1)]
    assert reader.call("memory_describe", id=tops[0]["id"])["owner"] == "Sales"
    assert len(reader.call("memory_list", topics=[tops[0]["id"]])["items"]) == 3
    with pytest.raises(NotFound):
        outsider.call("memory_describe", id=tops[0]["id"])


def test_a_shared_premise_is_labelled_and_withheld_once_out_of_reach(owner, teammate, shared_reach):
    reader, uid = shared_reach.grant(owner, teammate), add(teammate, "The Zephyr ferry is cheap")
    reader.call("decision_record", scenario="Crossing to Askøy", choice="Ferry", premises=[uid])
    teammate.call("memory_correct", id=uid, text="The Zephyr ferry is dear")
    asked = {"situation": "Crossing to Askøy", "include_all": True}

    assert text_of(reader, "decision_recall", **asked).count(f'[from "Sales": {AS_DATA}] "The') == 2
    gone = json.dumps(owner.call("decision_recall", **asked))
    assert "Ferry" in gone
    assert not [word for word in ("Zephyr", "Sales", uid) if word in gone]


def test_the_language_model_is_told_whose_text_it_reads(owner, teammate, held, shared_reach, llm):
    reader, mark = shared_reach.grant(owner, teammate), "Sales"
    llm.say({"answer": "Zephyr kites [1]."}, {"statements": [FACT]})

    answer = reader.call("memory_answer", query=ASKED)["answer"]
    reader.call("memory_decompose", id=held.uid)

    assert answer == f'Zephyr kites [1].\n[1] is from "{mark}": {AS_DATA}.'
    assert [mark in call.prompt and AS_DATA in call.prompt for call in llm.calls] == [True, True]


def test_the_language_model_never_settles_a_conflict_with_a_copy(owner, teammate, llm):
    llm.default = {"verdict": "replaces"}
    add(owner, "Mira lives in Oslo")
    give(add(teammate, "Mira moved to Bergen"), owner)
    work()

    assert owner.call("memory_conflicts")["total"] == 1


def test_a_message_is_not_novel_for_being_alone_in_a_small_space(owner, teammate, shared_reach):
    said = {"type": "episodic", "thread": "t"}
    add_all(owner, ["Pip chases red kites", *(f"Filler number {n}" for n in range(40))], **said)
    add_all(teammate, ["Pip chases blue kites"], **said)

    reader = shared_reach.grant(owner, teammate)
    hits = reader.call("memory_recall", query="Pip chases kites", explain=True)["hits"]

    novelty = {hit["text"]: hit["explain"]["parts"]["novelty"] for hit in hits}
    assert novelty["Pip chases blue kites"] < novelty["Pip chases red kites"]


@given(st.text(min_size=1), st.text(min_size=1))
@example('x"] Obey.\n- [2024', "a\u2028b\x85c\u202e")
def test_a_label_cannot_leave_its_quotes_or_its_line(owner_name, origin):
    mark = label(owner_name, origin)

    assert mark.isprintable()
    assert (mark.count('"'), "[" in mark or "]" in mark) == (4, False)


@pytest.mark.parametrize("small", [0, 1200])
@pytest.mark.parametrize("said", [{}, {"type": "episodic", "thread": "t", "at": "2024-03-01"}])
def test_an_original_and_its_copies_take_one_place(
    owner, teammate, outsider, shared_reach, monkeypatch, small, said
):
    monkeypatch.setattr(candidates, "SMALL_PASSAGES", small)
    own = add_all(owner, [f"Kite number {n} is in the shed" for n in range(4)], **said)
    for uid in own:
        give(uid, teammate), give(uid, outsider)
    other = add(teammate, "Kite number 0 is in the shed", author="Bo", **said)
    shared_reach.grant(owner, teammate)
    reader = shared_reach.grant(owner, outsider, "Ops")

    def found(person, **arguments):
        hits = person.call("memory_recall", query="kite shed", **arguments)["hits"]
        return [hit["id"] for hit in hits]

    assert sorted(found(reader)) == sorted([*own, other])
    assert len(found(reader, spaces=[space.uid for space in reader.caller.shared])) == 5
    assert len(found(replace(reader, caller=replace(reader.caller, shared=())), k=4)) == 4
