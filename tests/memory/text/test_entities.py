import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.text.entities import MAX_ENTITIES, find_entities


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ines is a surveyor at Northmill", ["Ines", "Northmill"]),
        ("Pip eats carrots. Tomas's kayak is green.", ["Pip", "Tomas"]),
        ("Ted left. Emily stayed. Alfred came.", ["Ted", "Emily", "Alfred"]),
        ("James and Miles row. Jan does not.", ["James", "Miles", "Jan"]),
        ("Thanks Ines! Yesterday Pip saw Quillon Bay.", ["Ines", "Pip", "Quillon Bay"]),
        ("The Bank of England hired Eastgate Labs", ["Bank of England", "Eastgate Labs"]),
        ("Aww Ines! Unhealthy, no?", ["Ines"]),
        ("Bank of England rates rose", ["Bank of England"]),
        ("New York is far. Visit Quillon Bay.", ["New York", "Quillon Bay"]),
        ("Ask Ines of Northmill, Pip and Mira", ["Ines", "Northmill", "Pip", "Mira"]),
        ("We met Dr. Okafor and Anna van der Berg", ["Okafor", "Anna van der Berg"]),
        ("I read J. K. Marlow to O'Brien and Jean-Luc", ["J. K. Marlow", "O'Brien", "Jean-Luc"]),
        ("April Okafor starts on Monday, in June", ["April Okafor"]),
        ("Ines left, so INES and Ines's dog are out", ["Ines"]),
        ("NASA and AT&T use C++ in the US", ["NASA", "AT&T", "C++", "US"]),
        ("INV-2041 failed with ERR_CONN_RESET", ["INV-2041", "ERR_CONN_RESET"]),
        ("call getUser in hours.md or sync_all", ["getUser", "hours.md", "sync_all"]),
        ("Room 12 has a projector; invoice #311 is paid", ["Room 12", "invoice 311"]),
        ("ping @ines on #barn-roof", ["@ines", "#barn-roof"]),
        ("mail ines.k@example.com.", ["ines.k@example.com"]),
        ("see https://www.example.com/Some/Page?x=A1", ["example.com"]),
        ("postgres://ines:[redacted:password]@db.example.com/shop", ["db.example.com"]),
        ('I loved "The Salt and the Tide".', ["The Salt and the Tide"]),
        ("我在读《三体》，和Ines一起", ["三体", "Ines"]),
        ("Вчера Ирина была в Москве", ["Ирина", "Москве"]),
        ("Hier, Élodie a vu l'Italie", ["Élodie", "Italie"]),
        ("Ines hat den Schlüssel und das Auto in Hamburg", ["Ines", "Hamburg"]),
        ("Der Hund von Frau Brandt ist mit Jonas Weber im Garten", ["Brandt", "Jonas Weber"]),
    ],
)
def test_names_are_found_in_order(text, names):
    assert find_entities(text) == names


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Dogs are permitted. Remember the milk. Wow! Thanks. I'm glad. Don't go.",
        "Otters are shy. Marinate the tofu. Snorkelling is fun. Hahaha. Sooo good.",
        "Quince is sour, but I like quince.",
        "See you on Friday, 7 May, at 5pm or 07:10 for the 2nd 10km run",
        "That is SO GOOD, e.g. the well-known 3-day one",
        "PLEASE WATER THE FERNS TONIGHT",
        "The key is [redacted:openai_key]",
        'She said "Come back later."',
        "Please order 2 pizzas",
        "Die Katze schläft auf dem Sofa und der Hund im Garten",
    ],
)
def test_ordinary_words_are_not_names(text):
    assert find_entities(text) == []


def test_only_the_first_names_are_kept():
    codes = [f"INV-{number}" for number in range(100)]
    assert find_entities(", ".join(codes)) == codes[:MAX_ENTITIES]


PIECES = ["Ines", "Bank", " of ", "Room", "12", "'s", "Dr", "der", "İ", "://", *" .\n\"'@#《》-_"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join))
def test_any_text_gives_distinct_names_made_of_its_own_words(text):
    names = find_entities(text)
    assert len({name.casefold() for name in names}) == len(names)
    assert all(name and name == name.strip() for name in names)
    assert all(word in text for name in names for word in name.split())


@pytest.mark.parametrize("piece", ["a", "A", "a.", "a+", "Aa ", "The ", '"A', "《", "a@", "1-"])
def test_long_repeats_are_read_to_the_end(piece):
    assert find_entities(piece * (200_000 // len(piece)) + "\nwe met Ines")[-1] == "Ines"
