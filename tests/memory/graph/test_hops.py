import pytest

from tests.support.bundles import add
from tests.support.graph import ids
from tests.support.memory import add_all, recalled, work

QUESTION = "In which town is the employer of Ingrid's sister?"
CHAIN = [
    "Ingrid's sister is Mira Voss.",
    "Last spring Mira Voss joined Tarn Optics.",
    "The lenses of Tarn Optics are ground in Bergen.",
]
OTHERS = [
    sentence.format(name)
    for name in ("Paul", "Sofia", "Omar", "Lena", "Kenji")
    for sentence in ("{}'s sister lives in a small town.", "{}'s employer is in the next town.")
]


def test_hops_follow_a_chain_of_facts_that_plain_recall_misses(owner):
    first, second, third = add_all(owner, CHAIN)
    add_all(owner, OTHERS)

    hits = owner.call("memory_recall", query=QUESTION, k=4, hops=2, explain=True)["hits"]

    assert not set(CHAIN[1:]) & set(recalled(owner, QUESTION, k=4))
    assert CHAIN[2] not in recalled(owner, QUESTION, k=4, hops=1)
    assert ids(hits)[:3] == [first, second, third]
    vias = [None, {"id": first, "kind": "entity"}, {"id": second, "kind": "entity"}]
    assert [hit.get("via") for hit in hits[:3]] == vias
    for hit in hits:
        assert sum(hit["explain"]["parts"].values()) == pytest.approx(hit["score"], abs=0.002)
    assert "Bergen" in owner.call("memory_context", query=QUESTION, hops=2, chars=400)["context"]


@pytest.mark.usefixtures("hashed")
def test_a_hop_follows_a_link_but_keeps_to_the_filters_and_the_floor(owner):
    add(owner, "for the ferry timetable see [[sailings]]", tags=["open"])
    add(owner, "nine and noon", title="sailings")
    add_all(owner, [f"the ferry has {n} decks" for n in range(5)], tags=["open"])
    work()

    assert recalled(owner, "ferry timetable", hops=1, k=2)[1] == "nine and noon"
    assert "nine and noon" not in recalled(owner, "ferry timetable", hops=3, tags=["open"])
    assert recalled(owner, "quantum chromodynamics", hops=3) == []


@pytest.mark.usefixtures("hashed")
def test_hops_among_one_wordless_memory(owner):
    add(owner, "it is", author="Mira")

    assert recalled(owner, "Mira", hops=3, min_relevance=0) == ["it is"]
