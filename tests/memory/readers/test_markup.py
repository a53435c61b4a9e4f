import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.readers.base import Unreadable
from memory.readers.markup import html_blocks, html_text
from memory.readers.splitting import Block
from tests.support.texts import quick, sentences


def test_headings_paragraphs_lists_and_code_keep_their_shape():
    html = """<h2>Ferns</h2><p>Very <b>sha</b>dy
    &amp; wet<br>places</p><ul><li><p>One</p><ol start=3><li>Two<li>Three</ol></ul>
    <pre>if a:\n    b</pre>"""
    assert list(html_blocks(html)) == [
        Block("Ferns", level=2),
        Block("Very shady & wet\nplaces"),
        Block("- One\n  3. Two\n  4. Three"),
        Block("if a:\n    b"),
    ]


def test_what_a_browser_does_not_show_is_left_out():
    html = """<title>T</title><style>p{}</style><script>x()</script><!-- c -->
    <p style="display: none">hidden</p><ruby>漢<rt>かん</rt></ruby>字</html> after"""
    assert html_text(html) == "漢字 after"


def test_rows_carry_their_headers_and_merged_cells():
    html = """<table><tr><th rowspan=2>Bed<th colspan=2>Size<tr><th>W<th>H
    <tr><td rowspan=2>North<td>1<td>2<tr><td>3<td>4</table>"""
    assert list(html_blocks(html)) == [
        Block("Bed: North; Size W: 1; Size H: 2", alone=True),
        Block("Bed: North; Size W: 3; Size H: 4", alone=True),
    ]


def test_a_table_of_labels_stays_together():
    html = "<table><tr><th>Height<td>2 m<tr><th>Soil<td>Acid</table>"
    assert html_text(html) == "Height: 2 m\nSoil: Acid"


def test_a_table_for_layout_is_read_as_a_page():
    html = "<table><tr><td><h1>News</h1><td><table><tr><td>Rain</table><tr><td>End</table>"
    assert list(html_blocks(html)) == [Block("News", level=1), Block("Rain"), Block("End")]


def test_deep_nesting_is_read_or_refused_but_never_dropped():
    assert html_text("<div>" * 1500 + "deep") == "deep"
    with pytest.raises(Unreadable, match="nested too deeply"):
        html_text("<div>" * 5000 + "deep")


@quick
@given(
    st.lists(
        st.tuples(
            st.sampled_from(
                ["p", "div", "li", "td", "tr", "table", "h1", "pre", "/table", "ul", "th"]
            ),
            sentences,
        )
    )
)
def test_no_word_is_lost_in_tag_soup(pieces):
    found = html_text("".join(f"<{tag}> {words} " for tag, words in pieces))
    assert all(word in found for _, words in pieces for word in words.split())
