import pytest
from hypothesis import given
from hypothesis import strategies as st

from marketplace.publishing.contents import Piece, key_of
from marketplace.publishing.teasers import choose_teasers, teaser


def pieces(*texts):
    return [Piece(key_of(text), "semantic", text) for text in texts]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("One two three four five six, seven.", "One two three four five six"),
        ("One two three four five six.", "One two three"),
        ("One two three four five six - !", "One two three"),
        ("Swordfish.", ""),
        ("蕨类植物通过孢子繁殖而不开花", "蕨类植物通过"),
        ("x" * 500 + " a b c d e f g", ""),
    ],
)
def test_a_teaser_is_six_words_or_half(text, shown):
    assert teaser(text) == shown


@given(st.lists(st.text("abé.-蕨", min_size=1, max_size=9), min_size=1, max_size=12))
def test_a_teaser_always_withholds_a_word(words):
    text = " ".join(words)
    shown = teaser(text)
    assert text.startswith(shown)
    assert sum(any(map(str.isalpha, word)) for word in shown.split()) <= 6
    assert not shown or any(map(str.isalpha, text[len(shown) :]))


def test_there_are_three_and_they_do_not_depend_on_order():
    many = pieces(*(f"Fern number {n} of the glasshouse is green." for n in range(20)))
    assert len(choose_teasers(many)) == 3
    assert choose_teasers(many) == choose_teasers(many[::-1])


def test_one_memorys_opening_does_not_give_another_away():
    both = pieces("The gate is open.", "The gate is open on Sundays and holidays.")
    assert choose_teasers(both) == ["The gate"]


def test_a_skill_shows_the_openings_of_its_prose_alone():
    text = "---\nname: a\n---\n# Title of it\n```\nrun this code\n```\n1. **Warm** the pot well\n"
    skill = [Piece("a", "file", text, path="SKILL.md"), Piece("b", "file", "A b c d", path="b.md")]
    assert choose_teasers(skill) == ["Warm the"]


def test_an_empty_file_does_not_cost_a_skill_its_teasers():
    head = Piece("a", "file", "Warm the pot well", path="SKILL.md")
    assert choose_teasers([head, Piece("b", "file", "", path="__init__.py")]) == ["Warm the"]
