import json

from agents_app.chat import tools
from agents_app.models import Grant
from core.registry import Effect
from tests.fakes.llm import Use
from tests.support.agents import make_agent
from tests.support.chat import Chat, reply_of
from tests.support.memory import tables_holding, work

GATE = "The gate code is zq4471."


def test_a_memory_goes_from_results_arguments_and_the_replies_that_repeat_it(chat, bot, llm):
    uid = bot.call("memory_add", text=GATE)["id"]
    llm.say("Hello.", Use("memory_recall", {"query": "gate code"}), "It is zq4471.")
    llm.say("Sunny.", Use("memory_stats", {"source": "zq4471"}), "Le voici : ZQ4471.")
    for message in ("Hi", "What is the gate code?", "Weather?", "In French?"):
        chat.say(message)

    bot.call("memory_delete", id=uid)

    turns = chat.read()["turns"]
    assert tables_holding("zq4471") == []
    assert [reply_of(turn) for turn in turns] == ["Hello.", "", "Sunny.", ""]
    assert (turns[1]["message"], turns[1]["code"]) == ("What is the gate code?", "erased")
    assert [part["tool"] for part in turns[1]["parts"]] == ["memory_recall", None]
    assert chat.say("Still there?")["status"] == "done"


def test_the_messages_that_gave_a_memory_go_with_it(chat, bot, llm):
    llm.say("Noted: zq4471.", Use("memory_add", {"text": GATE}), "Stored.")
    chat.say("By the way, our gate's code is zq4471.")
    uid = chat.say("Keep zq4471 in mind.")["parts"][0]["memories"][0]["id"]

    bot.call("memory_delete", id=uid)

    assert tables_holding("zq4471") == []
    assert [turn["message"] for turn in chat.read()["turns"]] == [None, None]
    assert chat.read()["title"] == "Untitled"


def test_it_goes_from_the_conversations_of_an_agent_that_asked(chat, bot, owner, llm):
    keeper = make_agent(owner, "Keeper")
    keeper.call("memory_add", text=GATE)
    Grant.objects.create(owner=keeper.agent, grantee=bot.agent, permission="read")
    llm.say(Use("memory_ask_agents", {"query": "gate code"}), lambda call: call.results[0])
    assert GATE in reply_of(chat.say("Gate?"))

    keeper.agent.delete()

    assert tables_holding("zq4471") == []


def test_a_decision_goes_too(chat, bot, llm):
    llm.say(Use("decision_record", {"scenario": "A new lock", "choice": "Use zq4471"}), "zq4471.")
    llm.say("Sunny.", "We chose zq4471.")
    for message in ("Record that we use zq4471.", "Weather?", "Which was it?"):
        chat.say(message)
    (decision,) = bot.call("decision_recall", situation="A new lock")["precedents"]

    bot.call("memory_delete", id=decision["id"])

    assert replies(chat) == ["", "Sunny.", ""]
    assert tables_holding("zq4471") == []


def test_whichever_tool_read_it(bot, llm):
    uid = bot.call("memory_add", text=GATE)["id"]
    bot.call("decision_record", scenario="The gate", choice="Lock it", premises=[uid])
    work()
    values = {"query": "gate code", "situation": "The gate", "id": uid, "as_of": "2999-01-01"}
    uses = [Use("memory_describe")]
    for tool in tools.offered(bot.caller):
        if tool.effect is Effect.READS and tool.name != "memory_recall_image":
            uses.append(
                Use(
                    tool.name, {n: v for n, v in values.items() if n in tool.arguments.model_fields}
                )
            )
    showed = []
    for use in uses:
        llm.say(use)
        call = Chat(bot).say("Look.")["parts"][0]
        if "zq4471" in json.dumps(call):
            showed.append(use.name)

    bot.call("memory_delete", id=uid)

    assert {"memory_context", "memory_describe", "memory_history", "decision_recall"} <= set(showed)
    assert tables_holding("zq4471") == []


def replies(chat):
    return [reply_of(turn) for turn in chat.read()["turns"]]


def test_a_reply_that_only_shares_a_word_with_it_stays(chat, bot, llm):
    uid = bot.call("memory_add", text="On winter mornings the gate opens with zq4471.")["id"]
    later = ["Good morning! Winter is near.", "Oil the gate.", "As I said, zq4471."]
    llm.say(Use("memory_get", {"id": uid}), "The gate takes zq4471.", *later)
    for message in ("How do I open the gate?", "Hello", "It squeaks.", "Once more?"):
        chat.say(message)

    bot.call("memory_delete", id=uid)

    assert replies(chat) == ["", *later[:2], ""]


def test_the_reply_that_a_memory_was_taken_from_goes(chat, bot, llm):
    llm.say(GATE, Use("memory_add", {"text": GATE, "title": "Locks"}), "Stored.")
    chat.say("Make up a code.")
    uid = chat.say("Keep that.")["parts"][0]["memories"][0]["id"]

    bot.call("memory_delete", id=uid)

    assert tables_holding("zq4471") == []


def test_a_second_deletion_finds_what_came_through_an_erased_reply(chat, bot, llm):
    uids = [bot.call("memory_add", text=text)["id"] for text in ("Bees swarm in May.", GATE)]
    llm.say(Use("memory_list"), "Bees, and zq4471.", "Yes, zq4471.")
    chat.say("What do you know?")
    chat.say("Sure?")

    bot.call("memory_delete", id=uids[0])
    assert replies(chat) == ["", "Yes, zq4471."]
    bot.call("memory_delete", id=uids[1])
    assert tables_holding("zq4471") == []


def test_what_it_said_before_an_edit_goes_too(chat, bot, llm):
    uid = bot.call("memory_add", text=GATE)["id"]
    llm.say(Use("memory_get", {"id": uid}), "It is zq4471.", "Yes, zq4471.")
    chat.say("Gate?")
    chat.say("Sure?")
    bot.call("memory_update", id=uid, text="The gate has a padlock.")

    bot.call("memory_delete", id=uid)

    assert tables_holding("zq4471") == []
