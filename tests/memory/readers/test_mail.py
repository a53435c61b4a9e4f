from datetime import UTC, datetime
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.readers import mail
from memory.readers.base import Unreadable
from tests.support.texts import SAVED, Files, damage, quick, sentences


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path, mail.read)


MAIL = """From: =?utf-8?q?Berg=2C_Zo=C3=AB?= <zoe@example.org>
To: Ana <ana@example.org>, ben@example.org
Subject: Café
 plans
Date: Fri, 01 Mar 2024 01:00:00 +0100
Message-ID: <m2@example.org>
References: <m0@example.org> <m1@example.org>
X-Gmail-Labels: Inbox,"Pots, large"
Content-Type: text/plain; charset=us-ascii

See you at the café.
"""
ASKED = "Shall we divide the ferns on Friday?\nI can bring a fork."


def message(body, subject="Ferns", **headers):
    made = EmailMessage()
    for name, value in {"From": "Ana <ana@example.org>", "Subject": subject, **headers}.items():
        made[name.replace("_", "-")] = value
    made.set_content(body)
    return made


def mbox(*messages):
    return "".join(f"From ana@example.org Fri Mar  1 00:00:00 2024\n{each}\n" for each in messages)


def test_a_short_mail_is_one_event(files):
    (record,) = files.records(MAIL)
    assert (record.type, record.kind, record.text) == ("episodic", "email", "See you at the café.")
    assert (record.title, record.author) == ("Café plans", "Berg, Zoë")
    assert record.at == datetime(2024, 3, 1, tzinfo=UTC)
    assert (record.thread, record.external_id) == ("m0@example.org", "m2@example.org")
    assert record.tags == ["Inbox", "Pots, large"]
    assert record.metadata == {
        "from": "zoe@example.org",
        "to": ["ana@example.org", "ben@example.org"],
    }


def test_a_long_mail_is_split_with_distinct_ids(files):
    records = files.records(bytes(message("The ferns grew well.\n\n" * 300, Message_ID="<m@x>")))
    assert len({record.external_id for record in records}) == len(records) > 1


@pytest.mark.parametrize(
    ("plain", "read"),
    [
        ("Plain.", "Plain."),
        ("", "Rich words of some length."),
        ("View as HTML.", "Rich words of some length."),
    ],
)
def test_text_is_preferred_unless_it_only_stands_in(files, plain, read):
    made = message(plain)
    made.add_alternative("<p>Rich <b>words</b> of some length.</p>", subtype="html")
    assert files.texts(bytes(made)) == [read]


def test_flowed_lines_are_joined(files):
    head = "From: a@x\nContent-Type: text/plain; format=flowed; delsp=yes\n\n"
    assert files.texts(head + "Long wo \nrd\n> old  \n> text\n") == ["Long word\n> old text"]


def test_a_mailbox_is_parted_only_where_a_message_starts(files):
    first = "Subject: One\n\n>From here on.\n\nFrom 10:30 in 2024 we rest.\nTruly.\n"
    assert files.texts(mbox(first, "Subject: No body\n")) == [
        "From here on.\n\nFrom 10:30 in 2024 we rest.\nTruly.",
        "No body",
    ]


@pytest.mark.parametrize(
    "reply",
    [
        "Yes.\n\nOn 1 Mar 2024, Ana wrote:\n> Shall we divide the\n> ferns on Friday?\n",
        "> I can bring a fork.\n\nYes.",
        f"Yes.\n\n-----Original Message-----\nFrom: Ana\nSent: Friday\nSubject: Ferns\n\n{ASKED}",
    ],
)
def test_a_quote_of_an_earlier_mail_is_not_stored_again(files, reply):
    answer = message(reply, "Re: Ferns", In_Reply_To="<m1@x>")
    asked, answered = files.records(mbox(message(ASKED, Message_ID="<m1@x>"), answer))
    assert (asked.text, answered.text, answered.thread) == (ASKED, "Yes.", asked.thread)
    assert files.texts(bytes(answer)) == [reply.strip()]


def test_a_quote_that_was_changed_stays(files):
    reply = "Yes.\n\n> Shall we divide the ferns on Monday?"
    assert files.texts(mbox(message(ASKED), message(reply, "Re: Ferns")))[1] == reply


def test_attachments_are_read_and_kept_and_a_bad_one_fails_alone(files):
    made = message("Attached.", Date="Fri, 01 Mar 2024 00:00:00 +0000")
    made.add_attachment("Sow in May.", filename="../Zoë.txt")
    made.add_attachment(message("Forwarded words.", "Old"))
    made.add_attachment(bytes(range(256)), "application", "octet-stream", filename="a.bin")
    own, note, forwarded = files.records(bytes(made))
    assert [each.name for each in own.attachments] == ["Zoë.txt", "Old.eml", "a.bin"]
    assert own.attachments[2].path.read_bytes() == bytes(range(256))
    assert (note.text, note.part, note.at) == ("Sow in May.", "Zoë.txt", own.at)
    assert (forwarded.text, forwarded.kind) == ("Forwarded words.", "email")
    assert files.reading.failed_parts == ["a.bin"]


def test_a_cut_off_mail_is_refused(files):
    made = message("Attached.")
    made.add_attachment(b"x" * 500, "application", "pdf", filename="a.pdf")
    with pytest.raises(Unreadable, match="cut off"):
        files.records(bytes(made)[:-100])


def test_an_encrypted_mail_is_refused_alone_and_named_in_a_mailbox(files):
    locked = "Content-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nAAAA\n"
    with pytest.raises(Unreadable, match="encrypted"):
        files.records(locked)
    assert files.texts(mbox(message("Open."), locked)) == ["Open."]
    assert "message 2 was left out: it is encrypted" in files.reading.warnings[0]


@quick
@given(st.lists(sentences, min_size=1, max_size=4))
def test_no_word_is_lost(files, bodies):
    assert files.words(mbox(*map(message, bodies))) == " ".join(bodies).split()


@pytest.mark.parametrize("saved", SAVED)
def test_it_reads_the_same_however_it_was_saved(files, saved):
    assert files.records(SAVED[saved](MAIL)) == files.records(MAIL)


@quick
@given(damage)
def test_a_damaged_file_gives_records_or_a_refusal(files, harm):
    assert files.survives(MAIL, harm)
