from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.exports import claude_chat as chat
from tests.support.exports import claude_message as message
from tests.support.exports import format_of, read, said, zipped

ROOT = "00000000-0000-4000-8000-000000000000"
KILN = chat(message("a", "human", "How hot?"), message("b", "assistant", "1220 degrees.", 1))


def test_the_newest_branch_is_kept():
    tree = chat(
        message("a", "human", "How hot?", parent_message_uuid=ROOT),
        message("c", "assistant", "Retried.", 5, parent_message_uuid="a"),
        message("b", "assistant", "Abandoned.", 1, parent_message_uuid="a"),
    )
    assert said([tree]) == [("user", "How hot?"), ("assistant", "Retried.")]


def test_blocks_give_the_answer_and_its_artifact_but_no_thinking():
    thinking = {"type": "thinking", "thinking": "Hmm."}
    blocks = [
        thinking,
        {"type": "text", "text": "Here it is."},
        {"type": "tool_use", "name": "artifacts", "input": {"content": "A firing plan."}},
        {"type": "tool_use", "name": "repl", "input": {"code": "1 + 1"}},
    ]
    old = (
        '<antThinking>Hmm.</antThinking><antArtifact title="x">A glaze.</antArtifact>\n'
        "```\nThis block is not supported on your current device yet.\n```"
    )
    conversation = chat(
        message("a", "assistant", "Hmm. Here it is.", content=blocks),
        message("b", "assistant", "Hmm.", content=[thinking]),
        message("c", "assistant", old),
    )
    assert [text for _, text in said([conversation])] == [
        "Here it is.\n\nA firing plan.",
        "A glaze.",
    ]


def test_pasted_text_is_kept_but_is_not_the_users_words():
    pasted = [{"file_name": "manual.txt", "extracted_content": "Never open it hot."}]
    [record] = read([chat(message("a", "human", "", attachments=pasted))])[0]
    assert (record.text, record.author) == ("Never open it hot.", None)
    assert (record.title, record.scope) == ("Kiln › manual.txt", "chat-1")


def test_the_archive_gives_chats_projects_and_memories_but_not_the_account():
    project = {
        "uuid": "p",
        "name": "Pots",
        "prompt_template": "Use Celsius.",
        "docs": [{"uuid": "d", "filename": "clay.md", "content": "Stoneware shrinks."}],
    }
    export = zipped(
        {
            "conversations.json": [KILN],
            "memories.json": [
                {"conversations_memory": "Pots.", "project_memories": {"p": "Mugs."}}
            ],
            "projects/p.json": project,
            "projects/starter.json": project | {"uuid": "s", "is_starter_project": True},
            "users.json": [{"email_address": "ines@example.org"}],
        }
    )
    records, reading = read(export)
    assert (format_of(export), records[:2], reading.warnings) == ("claude", read([KILN])[0], [])
    assert [(each.author, each.kind, each.text) for each in records[2:]] == [
        ("assistant", "memory", "Pots."),
        ("assistant", "memory", "Mugs."),
        ("user", "instructions", "Use Celsius."),
        (None, "passage", "Stoneware shrinks."),
    ]


@settings(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(["human", "assistant"]), st.integers(0, 59))))
def test_without_parents_every_message_is_kept_in_the_order_listed(turns):
    messages = [message(f"m{n}", who, f"Line {n}", minute) for n, (who, minute) in enumerate(turns)]
    expected = [(each["sender"].replace("human", "user"), each["text"]) for each in messages]
    assert said([chat(*messages)]) == expected
