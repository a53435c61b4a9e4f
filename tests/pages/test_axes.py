from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from memory.pages.axes import MOST_TICKS, lay_out

NOW = datetime(2026, 1, 1, tzinfo=UTC)
moments = st.datetimes(timezones=st.just(UTC)) | st.integers(-(10**7), 10**7).map(
    lambda seconds: NOW + timedelta(seconds=seconds)
)
intervals = st.tuples(moments, st.none()) | st.lists(moments, min_size=2, max_size=2).map(sorted)


def test_a_successor_starts_where_its_predecessor_ends_and_runs_past_the_present():
    start, change = datetime(2023, 1, 1, tzinfo=UTC), datetime(2025, 1, 1, tzinfo=UTC)
    axis = lay_out([(start, change), (change, None)], NOW)
    old, new = axis.spans
    assert old.start == 0
    assert new.start == old.width == axis.ticks[2].at
    assert new.start + new.width > axis.now
    assert [tick.label for tick in axis.ticks] == ["2023", "2024", "2025"]


@given(st.lists(intervals, max_size=5))
def test_every_interval_is_visible_and_within_the_axis(drawn):
    axis = lay_out(drawn, NOW)
    assert len(axis.spans) == len(drawn)
    assert all(s.start >= 0 and s.width >= 1 and s.start + s.width <= 100.01 for s in axis.spans)
    assert len(axis.ticks) <= MOST_TICKS + 1
    assert all(0 <= tick.at <= 100 for tick in axis.ticks)
