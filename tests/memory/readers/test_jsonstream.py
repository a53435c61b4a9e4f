import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.readers import jsonstream
from memory.readers.base import Unreadable
from memory.readers.jsonstream import json_items
from tests.support.texts import Files, quick

A, B = {"a": 1}, {"b": [2.5, None]}
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(-1e30, 1e30)
    | st.text('aж😀"\\\n', max_size=50),
    lambda inner: st.lists(inner) | st.dictionaries(st.text("abc"), inner),
    max_leaves=10,
)


@pytest.fixture
def items(tmp_path):
    return lambda data, **options: list(json_items(Files(tmp_path).document(data), **options))


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([A, B], indent=2),
        f"[\n{json.dumps(A)},\n{json.dumps(B)},\n]",
        f"{json.dumps(A)}\n\n{json.dumps(B)}\n",
        json.dumps(A, indent=2) + json.dumps(B, indent=2),
        json.dumps({"version": 1, "conversations": [A, B]}),
        json.dumps({"plants": [A, B]}),
    ],
)
def test_items_are_found_in_every_usual_wrapping(items, text):
    assert items(text) == items(text.encode("utf-16")) == [A, B]


def test_an_object_that_merely_has_an_array_stays_whole(items):
    chat = {"chat_messages": [A], "name": "Ferns"}
    assert items(json.dumps(chat)) == [chat]


def test_a_long_array_is_streamed_whatever_its_name(items, monkeypatch):
    monkeypatch.setattr(jsonstream, "_HELD_CHARS", 30)
    text = json.dumps({"plants": [A] * 9, "owner": "Ana"})
    assert items(text, rest=True) == [A] * 9 + [{"owner": "Ana"}]


def test_values_that_cannot_be_stored_are_mended(items):
    assert items(r'[NaN, 1e999, "\ud83d", "e\u0301"]') == [None, None, "\ufffd", "é"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"a": 1},\n {"a": 1 "b": 2}]', "not valid JSON at line 2"),
        ('{"a": 1}\nnonsense\n', "line 2 is not valid JSON"),
        ("[" * 200 + "]" * 200, "nested more than"),
        ("[" * 100_000, "nested more than"),
    ],
    ids=["damaged", "bad line", "deep", "very deep"],
)
def test_bad_json_is_refused_by_cause(items, text, cause):
    with pytest.raises(Unreadable, match=cause):
        items(text)


def test_wherever_it_is_cut_off_it_says_so(items):
    text = json.dumps({"items": [{"a": "é", "b": [-1.5e30, True]}, B]}, indent=1)
    for end in range(1, len(text)):
        with pytest.raises(Unreadable, match="cut off"):
            items(text[:end])


@quick
@given(st.lists(values), st.integers(1, 40))
def test_nothing_changes_at_the_edge_of_a_chunk(items, monkeypatch, array, chunk):
    monkeypatch.setattr(jsonstream, "_CHUNK_CHARS", chunk)
    assert items(json.dumps(array)) == array
