from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.readers.base import Record, Unreadable
from tests.support.exports import NOON, format_of, read, said, zipped
from tests.support.exports import gpt_chat as chat
from tests.support.exports import gpt_message as message

HOBBY = chat(message("user", "Suggest a hobby."), message("assistant", "You might like pottery."))
ACCOUNT = {
    "user.json": {"email": "ines@example.org"},
    "chat.html": "<html><p>Suggest a hobby.</p></html>",
    "shared_conversations.json": [{"conversation_id": "chat-1", "title": "Hobbies"}],
}
CUSTOM = message(
    "user",
    content={
        "content_type": "user_editable_context",
        "user_profile": "The user provided this:\n```I keep bees.```",
    },
    metadata={"is_visually_hidden_from_conversation": True},
)


def test_each_message_is_its_speakers():
    asked, answered = read([HOBBY])[0]
    assert (asked.author, asked.text) == ("user", "Suggest a hobby.")
    assert answered == Record(
        text="You might like pottery.",
        type="episodic",
        kind="message",
        title="Hobbies",
        author="assistant",
        thread="chat-1",
        at=datetime(2024, 5, 1, 12, 0, 2, tzinfo=UTC),
        metadata={"role": "assistant", "app": "ChatGPT"},
        external_id="chat-1/n2",
        scope="chat-1",
    )


@pytest.mark.parametrize(
    "export",
    [
        HOBBY,
        {"conversations": [HOBBY]},
        zipped({"conversations.json": [HOBBY]} | ACCOUNT),
        zipped(
            {f"my/{name}": each for name, each in ACCOUNT.items()}
            | {"my/conversations-000.json": [HOBBY]}
        ),
        zipped({"part1.zip": zipped({"conversations.json": [HOBBY]} | ACCOUNT)}),
    ],
    ids=["object", "wrapped", "zip", "folder", "zip of zips"],
)
def test_every_packaging_gives_the_same_records(export):
    records, reading = read(export)
    assert (format_of(export), records, reading.warnings) == ("chatgpt", read([HOBBY])[0], [])


def test_uploads_are_left_out_aloud_and_other_files_are_read():
    files = {"conversations.json": [HOBBY], "file-A1b2C3d4e-x.txt": "Upload.", "note.txt": "Mine."}
    records, reading = read(zipped(files))
    assert [record.text for record in records[2:]] == ["Mine."]
    assert "file-A1b2C3d4e-x.txt" in reading.warnings[0]


def test_account_files_stay_out_when_the_chats_are_damaged():
    with pytest.raises(Unreadable, match=r"conversations\.json: it is cut off"):
        read(zipped({"conversations.json": '[{"title": "Hob'} | ACCOUNT))


@pytest.mark.parametrize(("current", "kept"), [("n2", "Old."), (None, "New."), ("gone", "New.")])
def test_only_the_current_or_newest_branch_is_kept(current, kept):
    tree = chat(message("user", "Again."), message("assistant", "Old."), current_node=current)
    retry = {"parent": "n1", "message": message("assistant", "New.", create_time=NOON + 9)}
    tree["mapping"] = {"retry": retry} | tree["mapping"]
    assert said(tree) == [("user", "Again."), ("assistant", kept)]


def test_a_long_chat_that_loops_is_read_once():
    long = chat(*(message("user", f"Line {number}") for number in range(1500)))
    long["mapping"]["n0"]["parent"] = "n1500"
    assert len(said(long)) == 1500


def test_speech_is_kept_and_the_machinery_is_not():
    parts = [{"content_type": "image_asset_pointer"}, {"text": "Spoken."}, "Typed."]
    conversation = chat(
        message("system", "Be helpful."),
        message("user", content={"content_type": "multimodal_text", "parts": parts}),
        message("user", "Hidden.", metadata={"is_visually_hidden_from_conversation": True}),
        message("assistant", "search('bees')", recipient="browser"),
        message("tool", "A web page."),
        message("assistant", content={"content_type": "code", "text": "print(1)"}),
        message("assistant", content={"content_type": "thoughts", "thoughts": []}),
        message("assistant", ""),
    )
    assert said(conversation) == [("user", "Spoken.\n\nTyped.")]


def test_a_saved_memory_is_the_assistants_inference():
    [saved] = read(chat(message("assistant", "Keeps bees.", recipient="bio")))[0]
    assert (saved.author, saved.kind, saved.evidence) == ("assistant", "memory", "inferred")


def test_citations_go_and_the_answer_stays():
    text = (
        "\ue203Bees dance.\ue204 \ue200cite\ue202turn0search3\ue201 See【13†source】 【注意】 "
        '\ue200entity\ue202["city","Oslo",0]\ue201. \ue200cite\ue202tur'
    )
    [answer] = read(chat(message("assistant", text, status="in_progress")))[0]
    assert answer.text == "Bees dance. See 【注意】 Oslo."
    assert answer.metadata["interrupted"]


def test_custom_instructions_are_kept_once_across_files():
    files = {f"conversations-00{n}.json": [chat(CUSTOM, id=f"{n}a"), chat(CUSTOM)] for n in (0, 1)}
    assert said(zipped(files)) == [("user", "I keep bees.")]


def test_withheld_and_malformed_conversations_are_counted():
    secret = chat(CUSTOM, message("user", "A secret."), id="2", is_do_not_remember=True)
    records, reading = read([secret, {"mapping": 7}, None, HOBBY])
    assert records == read([HOBBY])[0]
    assert reading.warnings == [
        "Malformed conversations left out: 2 (the first is number 2).",
        'Conversations marked "do not remember" left out: 1.',
    ]


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["user", "assistant"]), st.from_regex(r"[a-zé会\"]+", fullmatch=True)
        )
    )
)
def test_no_turn_is_lost_or_given_to_the_other(turns):
    assert said([chat(*(message(*turn) for turn in turns))]) == turns


@settings(max_examples=30)
@given(st.integers(0, 400), st.binary(min_size=1, max_size=4))
def test_damage_gives_records_or_a_refusal(at, junk):
    data = str([HOBBY]).replace("'", '"').replace("None", "null").encode()
    with suppress(Unreadable):
        assert all(record.text for record in read(data[:at] + junk + data[at + 1 :])[0])
