import gzip
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.readers.base import Unreadable
from tests.support.exports import format_of, read, said, tarred, zipped
from tests.support.exports import gemini_entry as entry

NOON = "May 1, 2024, 8:00:00\u202fAM EDT"
GEMS = "<div><b>Name:</b>Chef<br><b>Instructions:</b>Give recipes.<br></div>"


def page(*bodies, details=""):
    cards = (
        '<div class="outer-cell mdl-cell"><div class="mdl-grid"><div class="header-cell">'
        '<p class="mdl-typography--title">Gemini Apps<br></p></div>'
        f'<div class="content-cell mdl-cell">{body}</div>'
        f'<div class="content-cell mdl-cell"><b>Products:</b><br>{details}</div></div></div>'
        for body in bodies
    )
    return f"<html><head><style>.outer-cell {{}}</style></head><body>{''.join(cards)}</body></html>"


def test_prompts_lose_their_prefix_and_other_activity_is_skipped():
    entries = [
        entry("Created Gemini Canvas titled Plan", time="12:04", subtitles=[{"name": "A plan."}]),
        entry("Demande : Et le sel ?", "<p>Dix grammes.</p>", "12:03"),
        entry("送信したメッセージ: 塩は？", time="12:02"),
        entry("Gave feedback: Good", "<p>Flour.</p>"),
        entry("Searched for dough", "<p>Results</p>", header="Search"),
        entry("Prompted\xa0What is in dough?", "<p>Flour &amp; water.</p>"),
    ]
    assert said(entries) == [
        ("user", "What is in dough?"),
        ("assistant", "Flour & water."),
        ("user", "塩は？"),
        ("user", "Demande : Et le sel ?"),
        ("assistant", "Dix grammes."),
        ("assistant", "A plan."),
    ]


def test_a_pause_ends_a_thread():
    times = {"Tea?": "15:00", "Salt?": "12:20", "Dough?": "12:00"}
    records = read([entry(f"Prompted {text}", time=time) for text, time in times.items()])[0]
    assert [record.title for record in records] == ["Dough?", "Dough?", "Tea?"]
    assert records[0].thread == records[1].thread != records[2].thread
    assert all(record.scope == record.external_id for record in records)


def test_the_page_gives_what_the_json_does():
    prompt = "Is 1 < 2?\nMay 9, 2020, 1:00:00 PM UTC\nSay."
    body = (
        "Prompted&nbsp;Is 1 &lt; 2?<br>May 9, 2020, 1:00:00 PM UTC<br>Say.<br>"
        f'Attached 1 file.<br>- <a href="a.png">a.png</a><br>{NOON}<br><p>Yes.</p><br>'
    )
    html, json = read(page(body))[0], read([entry(f"Prompted {prompt}", "<p>Yes.</p>")])[0]
    assert [(each.author, each.text) for each in html] == [("user", prompt), ("assistant", "Yes.")]
    assert [each.external_id for each in html] == [each.external_id for each in json]


def test_a_link_names_the_thread_and_a_bare_answer_stays_the_assistants():
    link = '<a href="https://gemini.google.com/app/0a1b">chat</a>'
    records = read(page(f"Prompted Tea?<br>{NOON}<br>Green.<br>", details=link))[0]
    assert [(each.author, each.thread) for each in records] == [
        ("user", "0a1b"),
        ("assistant", "0a1b"),
    ]


@pytest.mark.parametrize(
    "written",
    [
        NOON,
        "1 May 2024, 13:00:00 BST",
        "May 1, 2024, 5:30:00 PM IST",
        "May 1, 2024, 9:00:00 AM GMT-03:00",
        "01.05.2024, 14:00:00 MESZ",
        "1 mai 2024, 14:00:00 CEST",
        "1 de mai. de 2024, 09:00:00 BRT",
        "1 мая 2024 г., 15:00:00 MSK",
        "2024/05/01 21:00:00 JST",
        "2024. 5. 1. 오후 9:00:00 KST",
        "2024年5月1日 20:00:00 CST",
    ],
)
def test_local_dates_are_read(written):
    [record], reading = read(page(f"Prompted Tea?<br>{written}<br>"))
    assert (record.at, reading.warnings) == (datetime(2024, 5, 1, 12, tzinfo=UTC), [])


@pytest.mark.parametrize(
    ("written", "warning"),
    [("May 1, 2024, 1:00:00 PM QQQ", "taken as UTC"), ("2024/13/45 21:00:00 JST", "Choose JSON")],
)
def test_a_doubtful_date_is_said(written, warning):
    [record], reading = read(page(f"Prompted Tea?<br>{written}<br>"))
    assert record.text == "Tea?"
    assert warning in reading.warnings[0]


def test_a_cut_off_page_is_refused():
    with pytest.raises(Unreadable, match="cut off"):
        read(page(f"Prompted Tea?<br>{NOON}<br>")[:-30])


def test_workspace_conversations():
    turns = [{"user_turn": {"prompt": "Tea?"}}, {"system_turn": {"text": [{"data": "Green."}]}}]
    name = "Takeout/Gemini in Workspace/Conversation History/conversation_1.txt"
    assert said(zipped({name: {"conversation_turns": turns, "title": "Tea"}})) == [
        ("user", "Tea?"),
        ("assistant", "Green."),
    ]


def test_takeout_is_read_in_any_language_without_its_other_activity():
    entries = [entry("Eingegebener Prompt: Tee?")]
    files = {
        "Takeout/Meine Aktivitäten/Gemini-Apps/MeineAktivitäten.json": entries,
        "Takeout/Meine Aktivitäten/Gemini-Apps/upload.txt": "An upload.",
        "Takeout/Meine Aktivitäten/Suche/MeineAktivitäten.json": [{"title": "Gesucht"}],
        "Takeout/Gemini/gemini_gems_data.html": GEMS,
        "Takeout/archive_browser.html": "<html><p>Your archive</p></html>",
    }
    assert format_of(zipped(files)) == "gemini"
    assert read(zipped(files))[0] == read(gzip.compress(tarred(files)))[0] == read(entries)[0]


@pytest.mark.parametrize(
    "export",
    [GEMS, zipped({"Takeout/Gemini/gemini_gems_data.html": "<div></div>"})],
    ids=["page", "zip"],
)
def test_gems_are_refused_with_the_way_to_the_chats(export):
    with pytest.raises(Unreadable, match="My Activity"):
        read(export)


@settings(max_examples=30)
@given(st.lists(st.integers(0, 23), min_size=1, unique=True))
def test_entries_in_any_order_come_oldest_first(hours):
    entries = [entry(f"Prompted At {hour}", time=f"{hour:02}:00") for hour in hours]
    assert said(entries) == [("user", f"At {hour}") for hour in sorted(hours)]
