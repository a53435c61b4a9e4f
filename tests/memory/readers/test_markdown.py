from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.readers import markdown
from tests.support.texts import SAVED, Files, damage, quick, sentences


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path, markdown.read)


NOTE = """---
title: No
tags: [garden, "#shade"]
date: 2024-03-01
author: "[[Zoë]]"
aliases: [North bed]
opens: 12:30
rating: 7
---
Divide the **ferns** as in [[Spring jobs#March|the March list]]. #todo/soon

## Stock

| Plant | Count |
|---|---|
| [[Hart's tongue]] | 3 |

## Steps

1. Lift with a [fork](https://example.org/fork)
   - gently

```sh
water --bed north  # [[not a link]] #nor-a-tag
```
"""


def test_front_matter_describes_every_passage_and_can_be_found(files):
    first, *_, last = files.records(NOTE, name="beds/North.md")
    assert (first.title, last.author, last.at) == ("No", "Zoë", datetime(2024, 3, 1, tzinfo=UTC))
    assert last.tags == ["garden", "shade", "todo/soon"]
    wanted = {"note": "North", "aliases": ["North bed"], "opens": "12:30", "rating": 7}
    assert last.metadata.items() >= wanted.items()
    assert "opens: 12:30" in first.text


def test_links_read_as_words_and_belong_to_their_own_passage(files):
    first, row, steps = files.records(NOTE)
    assert first.text.endswith("Divide the ferns as in the March list. #todo/soon")
    assert first.metadata["links"] == ["Spring jobs"]
    assert row.metadata["links"] == ["Hart's tongue"]
    assert "links" not in steps.metadata
    assert steps.metadata["urls"] == ["https://example.org/fork"]


def test_tables_lists_and_code_keep_their_shape(files):
    _, row, steps = files.records(NOTE)
    assert (row.title, row.text) == ("No › Stock", "Plant: Hart's tongue; Count: 3")
    assert steps.text == (
        "1. Lift with a fork\n  - gently\n\nwater --bed north  # [[not a link]] #nor-a-tag"
    )


def test_the_title_is_its_one_top_heading_or_else_its_name(files):
    assert files.records("# Ferns\nShade.", name="a.md")[0].title == "Ferns"
    assert files.records("Shade.", name="Ferns.md")[0].title == "Ferns"


def test_numbers_colours_and_escapes_make_no_tags(files):
    (record,) = files.records(r"See #12, #ff0000, \#plain, a#b, `#code` and #été in List<T>.")
    assert record.tags == ["été"]
    assert record.text.endswith("List<T>.")


def test_toml_front_matter(files):
    (record,) = files.records('+++\ntitle = "Ferns"\ndate = 2024-03-01\n+++\nShade.')
    assert (record.title, record.at.day, record.text) == ("Ferns", 1, "Shade.")


def test_front_matter_that_is_not_yaml_stays_text(files):
    assert files.texts("---\ntitle: a: b\n---\nShade.") == ["title: a: b\n\nShade."]


@pytest.mark.parametrize("loop", ["", "loop: &loop [*loop]\n"])
def test_aliases_cannot_blow_up(files, loop):
    levels = "".join(f"l{n + 1}: &l{n + 1} [{f'*l{n}, ' * 9}]\n" for n in range(12))
    words = files.words(f"---\n{loop}l0: &l0 ha\n{levels}---\nShade.")
    assert words[-1] == "Shade."
    assert len(words) < 200


@quick
@given(st.lists(st.tuples(st.sampled_from(["", "- ", "> ", "1. ", "    "]), sentences)))
def test_no_word_or_link_is_lost(files, pieces):
    note = "".join(f"{mark}{words} [[n{n}]]\n\n" for n, (mark, words) in enumerate(pieces))
    records = files.records(note)
    found = " ".join(record.text for record in records)
    assert all(words in " ".join(found.split()) for _, words in pieces)
    for record in records:
        assert all(link in record.text for link in record.metadata.get("links", []))


@pytest.mark.parametrize("saved", SAVED)
def test_it_reads_the_same_however_it_was_saved(files, saved):
    assert files.records(SAVED[saved](NOTE)) == files.records(NOTE)


@quick
@given(damage)
def test_a_damaged_file_gives_records_or_a_refusal(files, harm):
    assert files.survives(NOTE, harm)


@pytest.mark.parametrize(
    "deep", [">" * 60 + " bottom", "".join("  " * n + "- step\n" for n in range(40)) + " bottom"]
)
def test_a_note_nested_too_deep_to_parse_loses_no_words(files, deep):
    text = " ".join(files.texts(f"# Plan\n\n{deep}\n\nThe end."))
    assert "bottom" in text
    assert "The end." in text
