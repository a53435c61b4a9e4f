"""The chat page, short of its socket."""

from datetime import timedelta

import pytest
from django.db.models import F
from hypothesis import given
from hypothesis import strategies as st

from agents_app.chat import conversations, turns
from agents_app.chat.markdown import render_markdown
from agents_app.models import Conversation
from agents_app.pages.chat.dressing import Draft
from tests.support.agents import make_agent

BLOCKS = ["Some *words*.", "# Head", "```\na\n\nb\n```", "> Said.\n> Twice.", "<script>x</script>"]


@pytest.fixture
def bot(owner):
    return make_agent(owner, "scout")


def talk(bot, text):
    caller = bot.owner.caller
    uid = conversations.start_conversation(caller=caller, agent=bot.agent)["id"]
    turns.post_message(caller=caller, conversation=uid, text=text, client_id="1", emit=print)
    return f"/app/chat/{bot.agent.uid}/c/{uid}/"


def test_chat_opens_on_the_agent_last_spoken_to(web, owner):
    assert "nobody to talk to" in web.get("/app/chat/").text
    first, second = make_agent(owner, "a"), make_agent(owner, "b")
    assert web.get("/app/chat/").url == f"/app/chat/{first.agent.uid}"
    talk(second, "Hello.")
    assert web.get("/app/chat/").url == f"/app/chat/{second.agent.uid}"


def test_a_conversation_is_its_owners_to_read_and_delete(web, outsiders_web, owner, bot):
    address = talk(bot, "</script><b>Hello")
    shown = web.get(address).text
    assert "&lt;b&gt;Hello" in shown
    assert "<b>Hello" not in shown
    elsewhere = address.replace(bot.agent.uid, make_agent(owner, "clerk").agent.uid)
    assert web.get(elsewhere).status_code == 404
    assert outsiders_web.get(address).status_code == 404
    assert outsiders_web.post(f"{address}delete/").status_code == 404
    assert "Its 1 message " in web.get(f"{address}delete/").text
    assert web.post(f"{address}delete/").status_code == 302
    assert not Conversation.objects.exists()


def test_only_a_conversation_left_empty_for_a_day_is_dropped(bot):
    talk(bot, "Hello.")
    old = conversations.start_conversation(caller=bot.caller, agent=bot.agent)["id"]
    Conversation.objects.update(created_at=F("created_at") - timedelta(days=2))
    conversations.start_conversation(caller=bot.caller, agent=bot.agent)
    conversations.drop_unused_conversations()
    assert Conversation.objects.count() == 2
    assert not Conversation.objects.filter(uid=old).exists()


@pytest.mark.parametrize(
    ("url", "leaves", "advises"),
    [
        ("", False, True),
        ("http://localhost:11434/v1", False, False),
        ("http://[::1]:11434/v1", False, False),
        ("http://192.0.2.7/v1", True, False),
        ("https://models.example.com/v1", True, False),
    ],
)
def test_the_page_says_where_text_goes(web, bot, settings, url, leaves, advises):
    settings.LLM_URL, settings.LLM_MODEL = url, "some-model"
    above_input = web.get("/app/chat/scout").text.partition("<textarea")[0]
    assert ("leave this machine" in above_input) == leaves
    assert ("FERNERY_LLM_URL" in above_input) == advises


@given(st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=5), st.integers(1, 12))
def test_a_text_rendered_in_pieces_ends_as_if_rendered_whole(blocks, step):
    text, draft, shown = "\n\n".join(blocks), Draft(""), []
    for start in range(0, len(text), step):
        change = draft.extend(text[start : start + step])
        shown[change["first"] :] = change["html"]
    assert "".join(shown) == render_markdown(text)
