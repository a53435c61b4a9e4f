import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.text.sentences import (
    PASSAGE_CHARS,
    PASSAGE_WORDS,
    asking_share,
    split_passages,
    split_sentences,
)
from memory.text.terms import keywords, matching_spans, weigh_terms
from memory.text.words import Form, count_words, read_words

PIECES = [
    "word ",
    "Dr. ",
    "end. ",
    "\n",
    "图书馆",
    "。",
    " ",
    "x" * 300,
    "? ",
    "a b c d e f g h " * 8,
]
TEXTS = st.text() | st.lists(st.sampled_from(PIECES), max_size=120).map("".join)


def found_by(question, text):
    asked = {term for keyword in keywords(read_words(question).words) for term in keyword.terms}
    return bool(asked & weigh_terms(read_words(text)).keys())


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("running", "She runs daily"),
        ("Haus", "Die Häuser sind alt und das Dach ist neu"),
        ("maison", "Les maisons sont dans la vallée"),
        ("STRASSE", "Straße"),
        ("ｆｅｒｒｙ", "ferry"),
        ("cafe\u0301", "Café"),
        ("war", "The war ended"),
        ("Will", "Ask Will about it"),
        ("IT", "Ask the IT desk"),
        ("猫", "我的猫很可爱"),
        ("🌵", "Water the 🌵 monthly"),
    ],
)
def test_spellings_of_one_word_match(question, text):
    assert found_by(question, text)


def test_function_words_match_nothing():
    assert not found_by("What is the", "What is the time")


def test_codes_are_kept_whole_beside_their_parts():
    words = read_words("A well-known bug, INV-2041, in v1.2.3 at 07:10.").words

    assert [word.folded for word in words if word.form is Form.CODE] == [
        "inv-2041",
        "v1.2.3",
        "07:10",
    ]
    assert {"inv", "2041", "known"} <= {word.folded for word in words}


def test_sentences_end_where_a_reader_would_end_them():
    text = 'Dr. Lund paid 3.50 today. "Why?" she asked.\n1. Rinse\n开会。好！'

    assert [text[start:stop] for start, stop in split_sentences(text)] == [
        "Dr. Lund paid 3.50 today.",
        '"Why?"',
        "she asked.",
        "1. Rinse",
        "开会。",
        "好！",
    ]


def test_asking_share_counts_the_characters_in_questions():
    assert [asking_share(text) for text in ("Yes.", "Why?", "Yes. Why?")] == [0, 1, 4 / 9]


@given(TEXTS)
def test_passages_hold_all_the_text_once_and_in_bounds(text):
    passages = [text[start:stop] for start, stop in split_passages(text)]

    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(len(passage) <= PASSAGE_CHARS for passage in passages)
    assert all(count_words(passage) <= 1.5 * PASSAGE_WORDS for passage in passages)


@given(TEXTS)
def test_a_text_is_found_by_each_of_its_own_keywords(text):
    reading = read_words(text)
    terms = weigh_terms(reading).keys()

    assert all(terms & set(keyword.terms) for keyword in keywords(reading.words))
    assert all(0 <= a < b <= len(text) for a, b in matching_spans(text, keywords(reading.words)))
