from datetime import UTC, datetime
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.readers.base import Unreadable
from tests.support.exports import format_of, read, said, slack_files, slack_ts, zipped
from tests.support.exports import slack_message as message


def export(*messages, **later_days):
    days = {f"yard/2024-05-0{name[-1]}.json": day for name, day in later_days.items()}
    return zipped(slack_files(*messages) | days)


def test_a_message_has_its_author_channel_and_time():
    data = export(message("The gate sticks."), message("joined", 1, subtype="channel_join"))
    [record], reading = read(data)
    assert (format_of(data), reading.warnings) == ("slack", [])
    assert (record.author, record.title, record.thread) == ("Ines Vale", "#yard", "C1")
    assert record.at == datetime(2024, 5, 1, 12, 0, 0, 100, UTC)
    assert record.external_id == record.scope == f"C1/{slack_ts(0)}"


def test_zipping_it_again_changes_nothing():
    files = slack_files(message("The gate sticks."))
    again = {f"Export/{name}": content for name, content in files.items()}
    assert read(zipped(again | {"__MACOSX/Export/._users.json": "x"}))[0] == read(zipped(files))[0]


def test_an_enterprise_export_lists_its_people_above_its_workspaces():
    files = {f"teams/a/{name}": each for name, each in slack_files(message("Hello.")).items()}
    files["org_users.json"] = files.pop("teams/a/users.json")
    assert said(zipped(files)) == [("Ines Vale", "Hello.")]


def test_replies_on_later_days_join_their_thread():
    parent = message("Who has the key?", thread_ts=slack_ts(0))
    reply = message("I do.", 90_000, thread_ts=slack_ts(0), subtype="thread_broadcast", root=parent)
    records = read(export(parent, day2=[reply]))[0]
    assert [(each.thread, each.text) for each in records] == [
        (f"C1/{slack_ts(0)}", "Who has the key?"),
        (f"C1/{slack_ts(0)}", "I do."),
    ]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("<@U2> <@U9> <!here> <!subteam^S1|@crew>", "@tomas @U9 @here @crew"),
        ("<#C2> <#C7|old> <#C1|>", "#quiet #old #yard"),
        ("<https://example.org/?a=1&amp;b=2|Map>", "Map (https://example.org/?a=1&b=2)"),
        ("<mailto:a@example.org|a@example.org>", "a@example.org"),
        ("&lt;@U2&gt; &amp;lt;", "<@U2> &lt;"),
        ("<https://files.example.org/a.pdf?t=xoxe-12-ab>", "https://files.example.org/a.pdf"),
    ],
)
def test_markup_reads_as_it_was_shown(written, shown):
    assert said(export(message(written))) == [("Ines Vale", shown)]


def test_bots_guests_and_uploads():
    bot = {"user": None, "bot_id": "B1", "username": "Pump"}
    section = {"type": "section", "text": {"type": "mrkdwn", "text": "Pressure is low."}}
    rich = {"type": "rich_text", "elements": [{"type": "text", "text": "Look."}]}
    file = {"name": "plan.pdf", "url_private": "https://files.example.org/plan.pdf?t=xoxe-1"}
    preview = {"from_url": "https://example.org", "text": "A page's own words."}
    data = export(
        message("", 1, blocks=[section], **bot),
        message("", 2, attachments=[{"title": "Alarm", "fallback": "Alarm!"}], **bot),
        message("Look.", 3, blocks=[rich], attachments=[preview]),
        message("", 4, user="U7", user_profile={"real_name": "Mira"}, files=[file]),
    )
    assert said(data) == [
        ("Pump", "Pressure is low."),
        ("Pump", "Alarm"),
        ("Ines Vale", "Look."),
        ("Mira", "[File: plan.pdf]"),
    ]


def test_edits_and_deletions_reach_back():
    changes = [
        message("Opens at 9.", 90_000, subtype="message_changed", original_ts=slack_ts(0)),
        message("", 90_001, subtype="message_deleted", deleted_ts=slack_ts(1)),
        message("", 90_002, subtype="message_changed", message=message("Shut Sundays.", 2)),
    ]
    data = export(message("Opens at 8."), message("Oops.", 1), message("Shut.", 2), day2=changes)
    assert [text for _, text in said(data)] == ["Opens at 9.", "Shut Sundays."]


def test_private_conversations_are_read_only_when_asked_for():
    private = {
        "groups.json": [{"id": "G1", "name": "pay"}],
        "dms.json": [{"id": "D1", "members": ["U1", "U2"]}],
        "pay/2024-05-01.json": [message("Rises.")],
        "D1/2024-05-01.json": [message("Lunch?")],
    }
    data = zipped(slack_files(message("Hello.")) | private)
    records, reading = read(data)
    assert [record.text for record in records] == ["Hello."]
    assert "left out: 2. To include them" in reading.warnings[0]
    titles = [record.title for record in read(data, private=True)[0]]
    assert titles == ["Ines Vale, tomas", "#pay", "#yard"]


def test_a_days_file_alone_takes_its_channel_from_its_path():
    assert read([message("Hello.")], "export/yard/2024-05-01.json")[0][0].title == "#yard"
    with pytest.raises(Unreadable, match="direct messages"):
        read([message("Lunch?")], "export/D024BE91L/2024-05-01.json")


def test_a_damaged_day_or_message_fails_alone():
    records, reading = read(export({"text": "No time."}, message("Hello."), day2='[{"ty'))
    assert [record.text for record in records] == ["Hello."]
    assert reading.failed_parts == ["yard/2024-05-02.json"]
    assert "Malformed messages in #yard left out: 1" in reading.warnings[1]


@settings(max_examples=30)
@given(st.text("<>&@#!|;ltamp U1", min_size=1).map(str.strip).filter(bool))
def test_whatever_was_typed_comes_back(typed):
    assert said(export(message(escape(typed, quote=False)))) == [("Ines Vale", typed)]
