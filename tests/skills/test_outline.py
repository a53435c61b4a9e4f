"""Finding a source's own steps, with no model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import limits
from skills.drafting.composing import compose
from skills.drafting.outline import Outline, Passage, outline
from skills.format import SkillFiles

BOTH = ["Stop the pump.", "Drain the tank."]


@pytest.mark.parametrize(
    "text",
    [
        "1. Stop the pump.\n2. Drain the tank.",
        "  1) Stop the pump.\n\n  2) Drain the tank.",
        "Do this:\n\t1. Stop the pump.\n\t2. Drain the tank.",
        "(1) Stop the pump.\n(2) Drain the tank.",
        "1.Stop the pump.\n1.Drain the tank.",
        "Step 1: Stop the pump.\nSTEP 2 – Drain the tank.",
        "Do this: 1. Stop the pump. 2. Drain the tank.",
        "Step: 1; Action: Stop the pump.\n\nStep: 2; Action: Drain the tank.",
        "- [ ] Stop the pump.\n- [x] Drain the tank.",
        "The tank is old. Stop the pump. Drain the tank.",
        "So, first, stop the pump, and then drain the tank.",
        "first stop the pump. Finally drain the tank.",
        "Step one. Stop the pump. Step two. Drain the tank.",
    ],
)
def test_steps_are_found_however_they_are_marked(text):
    assert outline([Passage(text)]).steps == BOTH


@pytest.mark.parametrize(
    "text",
    [
        "Test results are kept for a year. Use of the van is free.",
        "First aid is in the shed. Next week is quiet.",
        "Version 1.5 came out in 2019. 3.5 litres are enough.",
    ],
)
def test_statements_are_no_steps(text):
    assert outline([Passage(text)]) == Outline([], [text])


def test_a_step_keeps_what_belongs_to_it_and_the_rest_becomes_notes():
    first = "It takes an hour.\n\n1. Stop it.\n   1. Red switch.\n\nsystemctl stop pump"
    found = outline([Passage(first), Passage("2. Drain it.\n\nNever on Fridays.")])
    assert found.steps == ["Stop it.\n   1. Red switch.\n\nsystemctl stop pump", "Drain it."]
    assert found.notes == ["It takes an hour.\n\nNever on Fridays."]


def test_headings_are_steps_unless_they_are_chapters_around_a_list():
    headed = [Passage("It is old.", "Background"), Passage("The red one.", "Close the valve")]
    found = outline([*headed, Passage("Open the tap.", "Draining")])
    assert found.steps == ["**Close the valve**\n\nThe red one.", "**Draining**\n\nOpen the tap."]
    assert found.notes == ["**Background**\n\nIt is old."]
    listed = Passage("1. Stop the pump.\n2. Drain the tank.", "2. Procedure")
    assert outline([Passage("Upkeep.", "1. Purpose"), listed]).steps == BOTH


def test_words_of_order_are_known_in_other_languages():
    said = "Zuerst stoppst du die Pumpe, dann leerst du den Tank."
    assert outline([Passage(said)]).steps == [
        "Zuerst stoppst du die Pumpe.",
        "Dann leerst du den Tank.",
    ]


def test_steps_beyond_the_limit_are_said_to_be_missing():
    said = []
    files = compose(Outline(["Stir."] * 130), title="Soup", warn=said.append)
    assert len(files.steps) == limits.DRAFT_STEPS
    assert said == ["The source has 130 steps. The draft holds the first 100."]


PIECES = [
    "1. ",
    "2) ",
    "\n",
    "\n\n",
    "    ",
    "# ",
    "```",
    "- ",
    "Stop it. ",
    "then ",
    "Step 2.",
    "é",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@given(st.lists(st.builds(Passage, TEXTS, st.sampled_from(["", "Open it", "1. Go"])), max_size=4))
def test_any_outline_is_a_valid_skill_with_just_its_steps(passages):
    found = outline(passages)
    files = SkillFiles.parse(compose(found, title="?", warn=print).skill_md).validated()
    assert len(files.steps) == len(found.steps)
