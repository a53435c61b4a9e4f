import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.answers.splitting import split_statements


@pytest.mark.parametrize(
    ("text", "statements"),
    [
        ("Ana lives in Porto and works at Acme.", "Ana lives in Porto.|Ana works at Acme."),
        (
            "Ana lives in Porto, works at Acme, and has two cats.",
            "Ana lives in Porto.|Ana works at Acme.|Ana has two cats.",
        ),
        ("I like salt and pepper and hate olives.", "I like salt and pepper.|I hate olives."),
        ("Ana likes tea but Ben prefers coffee.", "Ana likes tea.|Ben prefers coffee."),
        ("The API uses Go; the site runs on Vue.", "The API uses Go.|The site runs on Vue."),
        ("Ben is a vet and doesn't eat meat.", "Ben is a vet.|Ben doesn't eat meat."),
        (
            "Ana and Ben moved to Oslo and bought a flat.",
            "Ana and Ben moved to Oslo.|Ana and Ben bought a flat.",
        ),
        ("Ana is a nurse. She lives in Porto.", "Ana is a nurse.|Ana lives in Porto."),
        ("Ana lives in Porto. Her cat is black.", "Ana lives in Porto.|Ana's cat is black."),
        ("Ana met Eva. She was late.", "Ana met Eva.|She was late."),
        ("Ana has a sister. She is tall.", "Ana has a sister.|She is tall."),
        ("Ana is tall. Eva is short. She sings.", "Ana is tall.|Eva is short.|She sings."),
        (
            "Never do this:\n- push to main\n- skip tests",
            "Never do this: push to main|Never do this: skip tests",
        ),
        ("# Ben\r\n\r\n1. Pets\r\n   - a cat\r\n2. Tall", "Ben: Pets: a cat|Ben: Tall"),
        ("The boiler is\nserviced in May.", "The boiler is serviced in May."),
        ("Run it.\n```\na = 1. b = 2\n```", "Run it.|```\na = 1. b = 2\n```"),
        ("我住在北京。我喜欢茶。", "我住在北京。|我喜欢茶。"),
    ],
)
def test_text_is_split_into_statements(text, statements):
    assert split_statements(text) == statements.split("|")


@pytest.mark.parametrize(
    "text",
    [
        "Ana likes salt and pepper.",
        "Ana likes books and plants.",
        "Ana likes eggs and baked beans.",
        "Ana buys and sells cars.",
        "Ben never drinks wine and drives home.",
        "Ben does not eat meat and drink wine.",
        "If it rains, we stay home and Ana cooks dinner.",
        "We ship on Friday and Ana writes the notes unless the tests fail.",
        "I think Ana lives in Porto and works at Acme.",
        "Maybe Ana lives in Porto and Ben lives in Oslo.",
        "On Mondays Ana works at home and Ben takes the car.",
        "Deploy on Friday. But only if the tests pass.",
        'Ana wrote "It is late. We are done."',
        "Dr. Okafor paid 3.50 for fish and chips.",
    ],
)
def test_what_belongs_together_stays_whole(text):
    assert split_statements(text) == [text]


PIECES = "Ana|Ben|likes|has|not|tea|and|but|,|;|.|:|\n|\n- |\n# |if|moved|a|the|'|```"


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=25).map(" ".join))
def test_no_word_is_lost_or_invented_but_a_conjunction(text):
    def words(of):
        return set(re.findall(r"\w+", of.lower())) - {"and", "but"}

    assert words(" ".join(split_statements(text))) == words(text)
