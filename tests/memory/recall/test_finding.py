"""Recall with the default embedder."""

import pytest

from tests.support.memory import add_all, recalled

FACTS = [
    "The ferry leaves at 07:10",
    "Ines is a surveyor at Northmill",
    "My nephew cannot eat shellfish",
    "The greenhouse vents open above 24 degrees",
    "Invoice INV-2041 covers the roof repair",
    "Invoice INV-2042 covers the new gutters",
    "The build fails with ERR_CONN_RESET behind the proxy",
    "Die Bibliothek ist montags geschlossen",
    "我们周五在图书馆开会",
    "Бабушка печёт пироги по воскресеньям",
    "Zoë runs the café on the corner",
    "The cat sleeps on the piano",
]


@pytest.fixture
def facts(owner):
    add_all(owner, FACTS)


@pytest.mark.usefixtures("facts")
def test_the_right_fact_comes_first(owner):
    expected = {
        "Do you remember what time our ferry leaves?": 0,
        "What is Ines's job?": 1,
        "Who has a seafood allergy?": 2,
        "INV-2042": 5,
        "inv-2041": 4,
        "Wann fährt die Fähre ab?": 0,
        "Which day is the library shut?": 7,
        "猫在哪里睡觉？": 11,
        "zoe cafe": 10,
    }
    assert {query: FACTS.index(recalled(owner, query)[0]) for query in expected} == expected


@pytest.mark.usefixtures("facts")
def test_an_unrelated_question_is_refused_with_a_reason(owner):
    query = "Who won the chess championship in Iceland?"
    reply = owner.call("memory_recall", query=query)

    assert reply["hits"] == []
    assert "floor" in reply["refusal"]
    assert len(recalled(owner, query, min_relevance=0)) == 8


@pytest.mark.usefixtures("facts")
@pytest.mark.parametrize(("word", "fact"), [("ERR_CONN_RESET", 6), ("Northmill", 1), ("2042", 5)])
def test_a_rare_word_passes_the_floor_whatever_surrounds_it(owner, word, fact):
    query = f"During the medieval poetry lecture, somebody whispered {word} and left the hall"

    assert FACTS[fact] in recalled(owner, query, k=2)


def test_a_memorys_exact_text_is_first_and_passes_a_high_threshold(owner):
    things = ["kettle", "ladder", "bicycle", "lantern", "hammer", "blanket"]
    places = ["attic", "cellar", "garage", "shed", "porch"]
    texts = [f"A {thing} was left in the {place}" for thing in things for place in places]
    add_all(owner, texts)

    hits = owner.call("memory_recall", query=texts[13], min_relevance=0.9, k=30)["hits"]

    assert hits[0]["text"] == texts[13]
    assert len(hits) < 30
    assert all(0.9 <= hit["relevance"] <= 1 for hit in hits)


@pytest.mark.parametrize("embedder", ["default", "hash", "none"])
def test_keywords_are_found_in_any_script(owner, settings, embedder):
    settings.EMBEDDER = embedder
    texts = [
        *FACTS,
        "明日は東京で会議があります",
        "내일 도서관에서 만나요",
        "मुझे आम पसंद है",
        "ฉันชอบกินมะม่วง",
    ]
    add_all(owner, texts)
    expected = {
        "图书馆": 8,
        "开会": 8,
        "пирог": 9,
        "東京": 12,
        "도서관": 13,
        "आम": 14,
        "มะม่วง": 15,
        "ferries": 0,
    }

    assert {query: texts.index(recalled(owner, query)[0]) for query in expected} == expected


def test_the_last_sentence_of_a_long_text_is_found_in_other_words(owner):
    filler = " ".join(
        f"On day {n} the committee discussed the parish budget again." for n in range(300)
    )
    ending = "A spare fuse is taped inside the meter cupboard."
    add_all(owner, [f"{filler} {ending}", *FACTS])

    hit = owner.call("memory_recall", query="Where is the replacement fuse kept?")["hits"][0]

    assert hit["match"].endswith(ending)
    assert len(hit["match"].split()) <= 90


def test_a_reply_is_found_through_the_question_before_it(owner):
    turns = [
        ("Mira", "What did you name the new puppy?"),
        ("Olek", "We went with Biscuit in the end."),
        ("Mira", "Lovely. I am off to the dentist."),
        ("Olek", "Good luck, the traffic is bad."),
    ]
    messages = [{"author": author, "text": text} for author, text in turns]
    owner.call("memory_add_conversation", messages=messages)
    add_all(owner, FACTS)

    assert recalled(owner, "What is Olek's puppy called?")[0] == turns[1][1]


def test_a_named_author_is_preferred_and_facts_about_them_still_count(owner):
    for author, pet in (("Mira Lund", "a tortoise"), ("Olek", "a parrot")):
        owner.call(
            "memory_add", text=f"I keep {pet}", author=author, type="episodic", thread=author
        )
    add_all(owner, ["Olek works at the sawmill", "Piet works at the bakery"])

    assert recalled(owner, "Which pet does Mira keep?")[0] == "I keep a tortoise"
    assert recalled(owner, "which pet does olek keep")[0] == "I keep a parrot"
    assert recalled(owner, "Where does Olek work?")[0] == "Olek works at the sawmill"


def test_dates_in_the_question_choose_among_like_events(owner):
    meals = {
        "2023-03-10": "We had dinner at the harbour",
        "2023-06-20": "We had dinner at the castle",
        "2023-09-30": "Three weeks ago we had dinner at the mill",
    }
    for day, text in meals.items():
        owner.call("memory_add", text=text, at=day, type="episodic")

    def place(when):
        return recalled(owner, f"Where did we have dinner {when}?")[0].split()[-1]

    assert [place("on 10 March 2023"), place("in June"), place("on 2023-09-09")] == [
        "harbour",
        "castle",
        "mill",
    ]


def test_a_question_that_is_all_date_finds_that_day(owner):
    owner.call("memory_add", text="Planted garlic in the top bed", at="2023-10-14T10:00")
    add_all(owner, FACTS)

    assert (
        recalled(owner, "What happened on 14 October 2023?")[0] == "Planted garlic in the top bed"
    )


def test_the_cross_encoder_adds_its_part(owner, facts):
    hits = owner.call(
        "memory_recall", query="When does the ferry go?", rerank=True, explain=True, k=3
    )["hits"]

    assert [hit["text"] for hit in hits[:1]] == [FACTS[0]]
    assert hits[0]["explain"]["parts"]["rerank"] > hits[2]["explain"]["parts"]["rerank"]
    assert len(hits) == 3
