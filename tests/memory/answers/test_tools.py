from dataclasses import replace

import pytest

from core.errors import Forbidden, InvalidArgument, NotFound
from core.registry import call
from tests.fakes.llm import Failure
from tests.support.memory import add_all, listed, tables_holding

FACTS = [
    "Ana lives in Porto.",
    "Ana has a cat called Miso.",
    "Ana adopted a beagle named Rex.",
    "Ana's favourite food is ramen.",
    "Ben is allergic to peanuts.",
    "Ben has three bicycles.",
    "Priya leads the platform team.",
]


def ask(person, query, **arguments):
    return person.call("memory_answer", query=query, **arguments)


def test_a_set_ends_by_itself_even_beyond_one_recall(owner, hashed):
    invoices = [f"Invoice INV-{n} is {'paid' if n % 10 else 'overdue'}." for n in range(100, 230)]
    others = ["The invoice template is shared.", *(f"Shelf {n} holds jars." for n in range(30))]
    add_all(owner, invoices + others, kind="passage")
    found = owner.call("memory_gather", query="List all invoices")
    assert {hit["text"] for hit in found["hits"]} == set(invoices)
    assert (found["count"], len(found["items"]), found["truncated"]) == (130, 130, False)
    assert ask(owner, "How many invoices are overdue?")["value"] == "13"
    capped = owner.call("memory_gather", query="List all invoices", k=5)
    assert (capped["count"], capped["truncated"]) == (5, True)
    assert owner.call("memory_gather", query="Which volcanoes erupted?")["hits"] == []


def test_each_kind_of_question_is_answered_or_refused(owner, outsider):
    add_all(owner, FACTS)
    said = {"type": "episodic", "author": "Eva", "thread": "chat", "at": "2023-05-08"}
    owner.call("memory_add", text="I ran a marathon yesterday.", **said)
    assert ask(owner, "Where does Ana live?")["citations"][0]["quote"] == FACTS[0]
    assert ask(owner, "Who leads the platform team?")["value"] == "Priya"
    assert ask(owner, "When did Eva run a marathon?")["value"] == "7 May 2023"
    assert ask(owner, "How many bicycles does Ben have?")["value"] == "3"
    pets = owner.call("memory_answer", question="What pets does Ana have?")
    assert {item["name"] for item in pets["items"]} == {"Miso", "Rex"}
    for unknown in ("What is Ana's salary?", "What is Ana's favourite colour?", "Why is Mars red?"):
        assert not ask(owner, unknown)["known"], unknown
    assert "someone else" in ask(owner, "What is Ana allergic to?")["answer"]
    assert ask(outsider, "Where does Ana live?")["citations"] == []


def test_conflicts_are_shown_and_old_facts_marked(owner, hashed):
    owner.call("memory_add", text="Ana lives in Porto.", author="Ben")
    owner.call("memory_add", text="Ana lives in Oslo.", author="Eva")
    reply = ask(owner, "Where does Ana live?")
    assert len(reply["conflicts"]) == 1
    assert all(word in reply["answer"] for word in ("Porto", "Oslo", "disputed"))
    for text, at in (("The gate code is 1111.", "2020-01-01"), ("The gate code is 2222.", None)):
        owner.call("memory_add", text=text, key="gate", at=at)
    assert "superseded" in ask(owner, "What is the gate code?", as_of="2021-01-01")["answer"]


def test_a_model_writes_and_its_own_knowledge_is_marked(owner, hashed, llm):
    add_all(owner, FACTS[:1])
    llm.default = {"answer": "In Porto [1].", "outside_knowledge": "That is in Portugal."}
    reply = ask(owner, "Where does Ana live?")
    assert (reply["method"], reply["answer"]) == ("written", "In Porto [1].")
    reply = ask(owner, "Where does Ana live?", outside_knowledge=True)
    assert reply["answer"].endswith("Not from memory: That is in Portugal.")


@pytest.mark.parametrize(
    "written", [{"answer": "In Lisbon [1]."}, {"answer": "In Porto [7]."}, "Porto", Failure(401)]
)
def test_a_model_that_fails_or_invents_gives_way_to_quoting(owner, hashed, llm, written):
    add_all(owner, FACTS[:1])
    llm.say(written)
    reply = ask(owner, "Where does Ana live?")
    assert (reply["method"], len(reply["warnings"])) == ("quoted", 1)
    assert FACTS[0] in reply["answer"]


def test_stored_statements_stand_beside_their_origin_and_go_with_it(owner, outsider, hashed):
    [uid] = add_all(owner, ["Ana lives in Porto and works at Acme."])
    ids = owner.call("memory_decompose", id=uid, store=True)["ids"]
    assert owner.call("memory_decompose", id=uid, store=True)["ids"] == ids
    assert owner.call("memory_get", id=ids[1])["evidence"] == "inferred"
    assert len(listed(owner)) == 3
    reader = replace(owner.caller, capabilities=frozenset({"structure"}))
    with pytest.raises(Forbidden):
        call(reader, "memory_decompose", {"id": uid, "store": True})
    with pytest.raises(NotFound):
        outsider.call("memory_decompose", id=uid)
    with pytest.raises(InvalidArgument, match="either text or id"):
        owner.call("memory_decompose")
    owner.call("memory_delete", id=uid)
    assert tables_holding("Acme") == []


def test_a_model_may_split_but_not_drop_a_negation(owner, llm):
    llm.say(*({"statements": ["Ben sings.", f"Ben does {word}dance."]} for word in ("not ", "")))
    split = [owner.call("memory_decompose", text="Ben sings, not dances.") for _ in range(2)]
    assert [each["method"] for each in split] == ["written", "rules"]
