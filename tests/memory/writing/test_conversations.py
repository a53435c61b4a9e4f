import pytest

from core.errors import InvalidArgument
from tests.support.memory import listed

pytestmark = pytest.mark.usefixtures("hashed")


def chat(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


def test_the_assistants_words_stay_the_assistants(owner):
    owner.call(
        "memory_add_conversation", messages=chat("Suggest a hobby", "You might like pottery")
    )

    [hit] = owner.call("memory_recall", query="pottery", k=1)["hits"]
    assert (hit["author"], hit["type"]) == ("assistant", "episodic")
    assert listed(owner, types=["semantic"]) == []
    assert listed(owner, author="user") == ["Suggest a hobby"]


def test_sending_a_longer_transcript_adds_only_what_is_new(owner):
    texts = ["Yes", "Sure?", "Yes", "Booked", "Thanks"]
    owner.call("memory_add_conversation", messages=chat(*texts[:3]), thread="t")
    again = owner.call("memory_add_conversation", messages=chat(*texts), thread="t")

    assert [each["status"] for each in again["results"]] == ["duplicate"] * 3 + ["created"] * 2
    assert listed(owner, thread="t") == texts[::-1]


def test_a_conversation_without_a_thread_gets_one_and_is_safe_to_repeat(owner):
    first = owner.call("memory_add_conversation", messages=chat("Hello", "Hi"))
    again = owner.call("memory_add_conversation", messages=chat("Hello", "Hi"))

    assert first["thread"] == again["thread"]
    assert listed(owner, thread=first["thread"]) == ["Hi", "Hello"]


def test_messages_are_read_as_chat_apis_write_them(owner):
    messages = [
        {
            "role": "user",
            "name": "Mira",
            "content": [{"type": "text", "text": "Look"}, {"type": "image"}],
        },
        {"role": "assistant", "tool_calls": [{"id": "1"}]},
        {"author": "Olek", "text": "Nice", "at": "2024-01-01"},
    ]
    owner.call("memory_add_conversation", messages=messages, tags="trip", collection="chats")

    items = owner.call("memory_list", collection="chats", tags=["trip"])["items"]
    assert [(item["author"], item["text"]) for item in items] == [
        ("Mira", "Look"),
        ("Olek", "Nice"),
    ]


def test_a_conversation_with_no_text_is_refused(owner):
    with pytest.raises(InvalidArgument, match="none of them has any text"):
        owner.call("memory_add_conversation", messages=chat(" "))


def test_the_same_short_answer_to_another_question_is_kept(owner):
    for question in ("Book the dentist?", "Cancel the gym?"):
        owner.call("memory_add_conversation", messages=chat(question, "Yes"), thread="t")

    assert listed(owner) == ["Yes", "Cancel the gym?", "Yes", "Book the dentist?"]


def test_a_transcript_sent_again_under_a_new_time_adds_only_its_end(owner):
    owner.call("memory_add_conversation", messages=chat("One", "Two"), thread="t", at="2024-01-01")
    longer = chat("One", "Two", "Three")
    owner.call("memory_add_conversation", messages=longer, thread="t", at="2024-01-02")

    assert listed(owner) == ["Three", "Two", "One"]
