"""What chat keeps of memory that is not the agent's own."""

import json

import pytest

from tests.fakes.llm import Use
from tests.support.agents import grant, make_agent
from tests.support.chat import Chat, reply_of
from tests.support.orgs import make_org

LAUNCH = "The Heron launch is at zq4471."
WHERE = "Where is the Heron launch?"
USES = [
    Use("memory_recall", {"query": WHERE}),
    Use("memory_claims"),
    Use("memory_ask_depts", {"question": WHERE}),
]


@pytest.fixture
def acme(owner, teammate, bot):
    """The agent and its owner sit in Sales."""
    company = make_org(teammate, "Acme", {"Sales": None, "Legal": None})
    company.join(owner, "Sales")
    company.assign(bot, "Sales")
    return company


@pytest.fixture
def shared(acme, teammate):
    seller = acme.join(teammate, "Sales", "owner")
    return seller, seller.share(LAUNCH, "Sales")["id"]


def look(bot, llm, use):
    llm.say(use, lambda call: call.results[0])
    chat = Chat(bot)
    chat.say("Look.")
    assert "zq4471" in reply_of(chat.read()["turns"][0])
    return chat


@pytest.mark.parametrize("use", USES, ids=lambda use: use.name)
def test_a_department_that_is_no_longer_read_is_withheld(acme, shared, bot, owner, llm, use):
    chat = look(bot, llm, use)
    as_owner = Chat(bot, owner.key, chat.uid)

    acme.membership(owner).assignments.update(department=acme["Legal"])
    chat.say("Again.")

    assert "zq4471" not in llm.prompts[-1] + json.dumps(chat.read())
    assert "zq4471" in json.dumps(as_owner.read())
    acme.join(owner, "Legal")
    assert "zq4471" not in json.dumps(as_owner.read())


@pytest.mark.parametrize("use", USES, ids=lambda use: use.name)
def test_a_withdrawn_share_goes_and_so_does_its_claim(shared, bot, llm, use):
    seller, uid = shared
    chat = look(bot, llm, use)

    seller.call("memory_share", id=uid, withdraw=True)

    (turn,) = chat.read()["turns"]
    assert {part["state"] for part in turn["parts"]} == {"erased"}


def test_a_departments_memory_is_shown_under_its_name(shared, bot, llm):
    (used,) = look(bot, llm, USES[0]).read()["turns"][0]["parts"][0]["memories"]

    assert used["owner"] == "Sales, department of Acme"


def test_naming_a_memory_does_not_show_it(chat, bot, owner, outsider, llm):
    keeper = make_agent(owner, "Keeper")
    grant(bot, keeper, "offer")
    offered = keeper.call("memory_add", text=LAUNCH)["id"]
    keeper.call("memory_offer_to_agent", agent="Scout", id=offered)
    bot.call("memory_add", text="A note.", tags=[outsider.call("memory_add", text=LAUNCH)["id"]])
    llm.say([Use("memory_offers"), Use("memory_list")], "Seen.")

    offers, listed, _ = chat.say("Look.")["parts"]

    assert offered in offers["text"]
    assert [each["text"] for each in offers["memories"] + listed["memories"]] == ["A note."]
