import json
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import limits
from core.arguments import Arguments, EndTime, Id, Name, Time, parse_arguments, storable
from core.errors import InvalidArgument, TooLarge

any_text = st.text(st.characters(exclude_categories=()) | st.sampled_from("\x00\ud83d"))
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | any_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(any_text, inner, max_size=3),
    max_leaves=8,
)


class Item(Arguments):
    name: Name


class Sample(Arguments):
    id: Id | None = None
    name: Name | None = None
    tags: list[str] = []
    where: dict[str, Any] | None = None
    items: list[Item] = []
    since: Time | None = None
    until: EndTime | None = None


def parse(**given):
    return parse_arguments(Sample, given)


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ('["barn","roof"]', ["barn", "roof"]),
        ("barn", ["barn"]),
        ("[draft", ["[draft"]),
        (["barn"], ["barn"]),
    ],
)
def test_a_list_may_arrive_as_json_text_or_as_one_value(given, read):
    assert parse(tags=given).tags == read


def test_an_object_may_arrive_as_json_text():
    assert parse(where='{"floor": 3}').where == {"floor": 3}


def test_a_misspelt_argument_is_refused_by_name():
    with pytest.raises(InvalidArgument, match="tag: is not an argument"):
        parse(tag="barn")


def test_an_error_names_the_item_at_fault():
    with pytest.raises(InvalidArgument, match=r"items\[1\]\.name: is required"):
        parse(items=[{"name": "a"}, {}])


def test_many_errors_are_counted_not_listed():
    with pytest.raises(InvalidArgument, match="and 95 more"):
        parse(items=[{}] * 100)


def test_an_oversized_value_is_too_large():
    with pytest.raises(TooLarge, match="name"):
        parse(name="x" * (limits.NAME_CHARS + 1))


@pytest.mark.parametrize("given", [None, [], "text", 3])
def test_arguments_must_be_an_object(given):
    with pytest.raises(InvalidArgument, match="JSON object"):
        parse_arguments(Sample, given)


@pytest.mark.parametrize("where", [{"n": float("nan")}, {"n": [float("inf")]}, '{"n": NaN}'])
def test_numbers_must_be_finite(where):
    with pytest.raises(InvalidArgument, match="finite"):
        parse(where=where)


def test_nesting_is_limited():
    with pytest.raises(InvalidArgument, match="nested"):
        parse(where={"a": json.loads("[" * limits.NESTING + "]" * limits.NESTING)})


def test_an_id_may_carry_its_type():
    assert parse(id="memory:abc").id == "abc"


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ("2024", datetime(2024, 1, 1, tzinfo=UTC)),
        ("2024-05", datetime(2024, 5, 1, tzinfo=UTC)),
        ("2024-05-06T07:08", datetime(2024, 5, 6, 7, 8, tzinfo=UTC)),
    ],
)
def test_a_time_without_a_zone_is_utc(given, read):
    assert parse(since=given).since == read


def test_a_bare_end_date_takes_in_its_whole_day():
    assert parse(until="2024-05-06").until == datetime(2024, 5, 6, 23, 59, 59, 999_999, UTC)


@pytest.mark.parametrize("given", ["soon", "2024-13", "0001-01-01T00:00+05:00", 1700000000, ""])
def test_what_is_not_a_time_is_refused(given):
    with pytest.raises(InvalidArgument, match="since"):
        parse(since=given)


@given(st.datetimes(datetime(3, 1, 1), datetime(9997, 1, 1)), st.integers(-1439, 1439))  # noqa: DTZ001
def test_a_time_in_any_zone_is_read_as_the_same_moment(naive, minutes):
    moment = naive.replace(tzinfo=timezone(timedelta(minutes=minutes)))
    assert parse(since=moment.isoformat()).since == moment


@given(json_values)
def test_any_json_becomes_storable_and_stays_so(value):
    clean = storable(value)
    assert storable(clean) == clean
    assert not any(0xD800 <= ord(each) <= 0xDFFF for each in json.dumps(clean, ensure_ascii=False))
    assert "\\u0000" not in json.dumps(clean).replace("\\\\", "")


@given(st.dictionaries(st.sampled_from(sorted(Sample.model_fields)), json_values, max_size=2))
def test_any_input_is_parsed_or_refused_as_the_callers_fault(given):
    try:
        parsed = parse_arguments(Sample, given)
    except (InvalidArgument, TooLarge):
        return
    sent = {name for name, value in given.items() if value is not None}
    assert sent <= parsed.model_fields_set <= set(given)
