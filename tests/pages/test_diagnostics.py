"""The diagnostics page."""

import re

import pytest

from memory.graph import diagnostics
from memory.reading.scope import scope_of
from tests.pages.markup import words
from tests.support.memory import add_all

pytestmark = pytest.mark.usefixtures("hashed")

HOME = "/app/diagnostics/"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def stored(owner):
    add_all(owner, ["The ferry is blue.", "Oats like rain.", "Mara sings alto."], collection=MARKUP)
    add_all(owner, ["Tea is at four.", "The shed leaks."], collection="home")


def test_it_shows_the_figures_and_the_pairs_behind_them(web, owner, stored):
    found = diagnostics.diagnose(scope_of(owner.caller))
    reply = web.get(HOME)
    shown = words(reply)
    assert "Redundancy 0.00%" in shown
    assert "Correlation dimension —" in shown
    for name in ("novelty", "entropy", "pressure"):
        assert f"{name} {found[name]:.2f}" in shown.lower()
    assert list(map(int, re.findall(r': (\d+) pairs?"', reply.text))) == found["histogram"]
    assert "From all 5 memories, and the 4 pairs" in shown


def test_it_keeps_to_a_collection_whose_name_stays_text(web, stored):
    reply = web.get(HOME, {"collection": MARKUP})
    assert "From all 3 memories, and the 3 pairs" in words(reply)
    assert MARKUP not in reply.text


def test_it_says_when_it_sampled(web, owner):
    add_all(owner, [f"Crate {number} is full." for number in range(diagnostics.SAMPLE + 1)])
    assert f"a sample of {diagnostics.SAMPLE} of {diagnostics.SAMPLE + 1}" in words(web.get(HOME))


def test_an_outsider_has_nothing_to_measure(outsiders_web, client, stored):
    assert "Too little to measure" in words(outsiders_web.get(HOME, {"collection": "home"}))
    assert client.get(HOME).url.startswith("/accounts/login/")


def test_a_bad_collection_is_explained(web):
    assert "255 characters" in words(web.get(HOME, {"collection": "c" * 300}))
