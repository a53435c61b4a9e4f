import html
import re

from hypothesis import given
from hypothesis import strategies as st

from core.pages.fields import Tags
from core.templatetags.ui import highlight, with_code
from memory.pages.explaining import score_bars

one_line = st.text(
    st.characters(exclude_characters="\r\n\x00", codec="utf-8") | st.sampled_from(', "')
)
span = st.lists(st.integers(0, 30), min_size=2, max_size=2)


@given(st.lists(one_line.map(str.strip).filter(bool)))
def test_any_tags_survive_their_field(tags):
    assert Tags().clean(Tags().prepare_value(tags)) == tags


@given(st.text("ab <>&\"'図🌿"), st.lists(span))
def test_highlighting_adds_marks_and_nothing_else(text, spans):
    unmarked = re.sub("</?mark>", "", highlight(text, spans))
    assert "<" not in unmarked
    assert html.unescape(unmarked) == text


def test_highlights_count_characters_and_may_overlap():
    marked = highlight("🌿 図書館で <b>", [[3, 5], [2, 4], [7, 10]])
    assert marked == "🌿 <mark>図書</mark><mark>館</mark>で <mark>&lt;b&gt;</mark>"


def test_backticks_become_code_and_markup_does_not():
    assert with_code("Run `a <b>` or `") == "Run <code>a &lt;b&gt;</code> or `"


@given(st.dictionaries(st.sampled_from("abcdef"), st.floats(-50, 50)))
def test_score_bars_fit_their_chart_largest_first(parts):
    bars = score_bars(parts)
    assert [bar.value for bar in bars] == sorted((bar.value for bar in bars), reverse=True)
    assert all(0 <= bar.start <= bar.start + bar.width <= 100.011 for bar in bars)


def test_a_part_that_counts_against_runs_left_from_zero():
    helped, hurt = score_bars({"a": -1, "b": 3, "c": 0.001})
    assert (hurt.start, hurt.width, helped.start, helped.width) == (0, 25, 25, 75)


def test_static_files_need_no_collecting_and_are_revalidated(client):
    first = client.get("/static/fernery/app.js")
    assert (first.streaming, first["Content-Type"].split(";")[0]) == (False, "text/javascript")
    again = client.get("/static/fernery/app.js", headers={"If-None-Match": first["ETag"]})
    assert (again.status_code, again.content) == (304, b"")
