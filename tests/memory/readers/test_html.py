import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.readers import html
from tests.support.texts import SAVED, Files, damage, quick, sentences


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path, html.read)


PROSE = "".join(
    f"<p>The {bed} bed holds ferns that like shade, and they are divided every third spring, "
    "when the new fronds are still curled and the soil is damp enough to lift them whole.</p>"
    for bed in ("north", "south", "east", "west")
)
PAGE = f"""<!doctype html><html><head><title>Ferns | Garden Blog</title>
<meta name="author" content="Zoë"><meta property="article:published_time" content="2024-03-01">
</head><body><nav><a href="/">Home</a></nav>
<div class="top-menu"><a href="/shop">Shop</a></div><div id="cookie-banner">Accept all</div>
<article><h1>Ferns</h1>{PROSE}<h2>Stock</h2>
<table><tr><th>Plant<th>Count<tr><td>Royal<td>3</table><ul><li>Spade<li>Fork</ul></article>
<div>Subscribe now</div><footer>© 2019</footer></body></html>"""


def test_a_page_is_read_without_what_surrounds_it(files):
    *prose, row, tools = files.records(PAGE, url="https://example.org/ferns")
    assert "\n\n".join(each.text for each in prose).count("bed holds ferns") == 4
    assert prose[0].text.startswith("The north bed")
    assert (row.title, row.text) == ("Ferns › Stock", "Plant: Royal; Count: 3")
    assert tools.text == "- Spade\n- Fork"
    assert (row.author, row.url) == ("Zoë", "https://example.org/ferns")
    assert row.at == datetime(2024, 3, 1, tzinfo=UTC)


def test_a_short_page_is_kept_and_no_date_is_guessed(files):
    (record,) = files.records("<nav>Home</nav><p>Closed on 2024-03-01.</p><footer>© 2019</footer>")
    assert (record.title, record.text, record.at) == ("Plan", "Closed on 2024-03-01.", None)


def test_a_page_of_nothing_but_a_header_is_not_lost(files):
    assert files.texts("<header>Closed today.</header>") == ["Closed today."]


def test_linked_data_gives_author_and_date(files):
    data = json.dumps({"@graph": [{"datePublished": "2024-03-01", "author": [{"name": "Ana"}]}]})
    (record,) = files.records(f'<script type="application/ld+json">{data}</script><p>Rain.')
    assert (record.author, record.at.year) == ("Ana", 2024)


def test_the_stated_charset_is_used(files):
    assert files.texts('<meta charset="iso-8859-5"><p>Да'.encode("iso8859_5")) == ["Да"]


@quick
@given(st.lists(sentences, max_size=8))
def test_no_word_of_an_article_is_lost(files, paragraphs):
    article = "".join(f"<p>{each}</p>" for each in paragraphs)
    page = f"<nav>Home</nav><article>{article}<p>End</article>"
    assert files.words(page) == [*" ".join(paragraphs).split(), "End"]


@pytest.mark.parametrize("saved", SAVED)
def test_it_reads_the_same_however_it_was_saved(files, saved):
    assert files.records(SAVED[saved](PAGE)) == files.records(PAGE)


@quick
@given(damage)
def test_a_damaged_file_gives_records_or_a_refusal(files, harm):
    assert files.survives(PAGE, harm)
