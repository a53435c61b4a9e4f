from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.readers import feed
from memory.readers.base import Unreadable
from tests.support.texts import SAVED, Files, damage, quick, sentences


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path, feed.read)


def rss(items, before=""):
    channel = f'<rss version="2.0"><channel><title>Garden</title>{items}</channel></rss>'
    return f'<?xml version="1.0" encoding="utf-8"?>\n{before}{channel}'


RSS = rss(
    """<item><title>Ferns &amp; moss</title><link>https://example.org/1</link><guid>g1</guid>
<author>zoe@example.org (Zoë)</author><category>shade</category>
<pubDate>Fri, 01 Mar 2024 01:00:00 +0100</pubDate>
<description>&lt;p&gt;Keep &lt;b&gt;damp&lt;/b&gt;.&lt;script&gt;x()&lt;/script&gt;</description>
</item><item><title>Only a title</title></item>"""
)


def test_each_entry_has_its_own_fields_and_scope(files):
    first, second = files.records(RSS)
    assert (first.title, first.text, first.author) == ("Ferns & moss", "Keep damp.", "Zoë")
    assert (first.at, first.url) == (datetime(2024, 3, 1, tzinfo=UTC), "https://example.org/1")
    assert (first.external_id, first.scope, first.tags) == ("g1", "g1", ["shade"])
    assert second.text == second.scope == "Only a title"


def test_a_long_atom_entry_is_split_within_one_scope(files):
    atom = """<feed xmlns="http://www.w3.org/2005/Atom"><author><name>Ana</name></author>
    <entry><id>urn:e1</id><title>Beds</title><link href="/beds"/><summary>Wet</summary>
    <updated>2024-03-01T00:00:00Z</updated><content type="xhtml">
    <div xmlns="http://www.w3.org/1999/xhtml"><p>Wet year.</p><h2>North</h2><p>Moss.</p></div>
    </content></entry></feed>"""
    first, second = files.records(atom, url="https://example.org/feed")
    assert (first.text, second.title, second.author) == ("Wet year.", "Beds › North", "Ana")
    assert (second.external_id, second.scope) == ("urn:e1#2", "urn:e1")
    assert (second.url, second.at.year) == ("https://example.org/beds", 2024)


def test_a_feed_with_a_stray_ampersand_is_read(files):
    assert files.texts(rss("<item><description>Pots & pans</description></item>")) == [
        "Pots & pans"
    ]


def test_a_cut_off_feed_is_refused(files):
    with pytest.raises(Unreadable, match="cut off"):
        files.records(RSS[:-40])


def test_no_other_file_is_ever_opened(files, tmp_path):
    other = tmp_path / "other"
    other.write_text("private")
    entity = f'<!DOCTYPE rss [<!ENTITY e SYSTEM "{other.as_uri()}">]>'
    (text,) = files.texts(rss("<item><description>a &e;</description></item>", entity))
    assert "private" not in text
    other.write_text(RSS)
    with pytest.raises(Unreadable, match="not an RSS or Atom feed"):
        files.records(str(other))


@quick
@given(st.lists(sentences, max_size=5))
def test_no_word_is_lost(files, entries):
    items = "".join(f"<item><description>{each}</description></item>" for each in entries)
    assert files.words(rss(items)) == " ".join(entries).split()


@pytest.mark.parametrize("saved", SAVED)
def test_it_reads_the_same_however_it_was_saved(files, saved):
    assert files.records(SAVED[saved](RSS)) == files.records(RSS)


@quick
@given(damage)
def test_a_damaged_file_gives_records_or_a_refusal(files, harm):
    assert files.survives(RSS, harm)
