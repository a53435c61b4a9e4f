import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.readers import records
from tests.support.texts import SAVED, Files, damage, quick, sentences


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path, records.read)


PLANT = {
    "id": 7,
    "name": "Zoë's fern",
    "bed": {"side": "north"},
    "uses": ["pot", "wall"],
    "x": None,
}
PLANTS = json.dumps([PLANT, {"name": "Royal", "hardy": True}], ensure_ascii=False, indent=1)


def lines(*items):
    return "".join(json.dumps(item) + "\n" for item in items)


def test_a_record_becomes_lines_of_fields(files):
    fern, royal = files.records(PLANTS)
    assert fern.text == "id: 7\nname: Zoë's fern\nbed.side: north\nuses: pot, wall"
    assert (fern.external_id, fern.title) == ("7", "Plan")
    assert royal.metadata == {"name": "Royal", "hardy": True}


def test_a_record_with_text_gives_a_memory_its_fields(files):
    fields = {
        **{"title": "Rain", "author": "Ana", "thread": "t", "tags": ["a"], "kind": "commit"},
        **{"type": "episodic", "page": 2, "url": "https://example.org/", "external_id": "c1"},
    }
    (record,) = files.records(lines({"body": "Wet.", "metadata": {"a": [1]}, "mm": 4, **fields}))
    assert {name: getattr(record, name) for name in fields} == fields
    assert (record.text, record.metadata) == ("Wet.\n\nmm: 4", {"mm": 4, "a": [1]})


@pytest.mark.parametrize(
    "time",
    [
        "2024-03-01T01:00+01:00",
        "2024-03-01 01:00:00 +0100",
        1709251200,
        1709251200000,
        "March 1, 2024",
        "Fri, 01 Mar 2024 00:00:00 GMT",
    ],
)
def test_times_in_their_usual_forms(files, time):
    (record,) = files.records(lines({"text": "Wet.", "created_at": time}))
    assert record.at == datetime(2024, 3, 1, tzinfo=UTC)


def test_a_field_that_does_not_fit_stays_in_the_text(files):
    (record,) = files.records(lines({"text": "Wet.", "date": "01/02/2024", "type": "log"}))
    assert (record.at, record.type) == (None, "semantic")
    assert record.text == "Wet.\n\ndate: 01/02/2024\ntype: log"


def test_an_export_loads_without_its_bookkeeping_or_its_old_facts(files):
    stored = {"space": "s", "recorded_at": "2024-03-01", "valid_from": None, "pinned": False}
    (record,) = files.records(
        lines(
            {"id": "m1", "text": "Ana is in Oslo.", "status": "superseded", **stored},
            {"id": "m2", "text": "Ana is in Rome.", "status": "current", **stored},
        )
    )
    assert (record.text, record.title, record.metadata) == ("Ana is in Rome.", None, {})
    assert "no longer current" in files.reading.warnings[0]


@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_bad_line_is_a_warning_with_its_number(files, place):
    rows = [lines({"text": "One"}), lines({"text": "Two"})]
    rows.insert(place, '{"text": oops}\n')
    assert files.texts("".join(rows)) == ["One", "Two"]
    assert files.reading.warnings == [
        f"Plan: line {place + 1} is not valid JSON, and was left out."
    ]


def test_one_large_object_is_split_by_its_keys(files):
    beds = {f"bed{number}": {"plant": "fern " * 30, "row": number} for number in range(20)}
    *each_bed, rest = files.records(json.dumps({"owner": "Ana", "beds": beds}))
    assert [record.title for record in each_bed] == [f"Plan › beds › {name}" for name in beds]
    assert rest.text == "owner: Ana"


@quick
@given(
    st.recursive(
        sentences,
        lambda inner: (
            st.lists(inner) | st.dictionaries(st.sampled_from(["a", "b", "items", "text"]), inner)
        ),
        max_leaves=20,
    )
)
def test_no_value_is_lost(files, value):
    def words(each):
        if isinstance(each, str):
            return each.split()
        return [
            w for inner in (each.values() if isinstance(each, dict) else each) for w in words(inner)
        ]

    found = " ".join(files.texts(json.dumps(value)))
    assert all(word in found for word in words(value))


@pytest.mark.parametrize("saved", SAVED)
def test_it_reads_the_same_however_it_was_saved(files, saved):
    assert files.records(SAVED[saved](PLANTS)) == files.records(PLANTS)


@quick
@given(damage)
def test_a_damaged_file_gives_records_or_a_refusal(files, harm):
    assert files.survives(PLANTS, harm)
