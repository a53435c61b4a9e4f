"""“Waiting for you”: each matter appears with its cause, and goes with it."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from agents_app.models import WireEvent
from agents_app.services.agents import pause_agent, resume_agent, update_agent
from agents_app.services.grants import create_grant, revoke_grant
from core.errors import FerneryError
from core.pages.showing import waiting_for
from memory.models import Job
from tests.pages.markup import words
from tests.support.agents import make_agent
from tests.support.ingest import send
from tests.support.visits import disagree, fail_job, flag_decision

pytestmark = pytest.mark.usefixtures("hashed")


@pytest.fixture
def scout(owner):
    return make_agent(owner, "scout")


@pytest.fixture
def clerk(owner):
    return make_agent(owner, "clerk")


@pytest.fixture
def counts(web, owner):
    """Reads the dashboard."""
    return lambda: {each.title: each.count for each in web.get("/app/").context["waiting"]}


def grant(owner, giver, holder, permission, **limits):
    return create_grant(
        caller=owner.caller,
        owner=giver.agent,
        grantee=holder.agent,
        permission=permission,
        **limits,
    )


def refused(bot, tool, **arguments):
    with pytest.raises(FerneryError):
        bot.call(tool, **arguments)


def offer(owner, sender, recipient):
    given = grant(owner, recipient, sender, "offer")
    uid = sender.call("memory_add", text="The <b>gate code is 4417.")["id"]
    sender.call("memory_offer_to_agent", agent=recipient.agent.name, id=uid)
    return given


def test_all_five_are_gathered_and_lead_to_where_they_are_settled(
    web, outsiders_web, owner, scout, clerk, counts
):
    conflicts = {"": disagree(owner), f"/in/{scout.agent.space.uid}": disagree(scout)}
    decision, job = flag_decision(clerk), fail_job(scout)
    given = offer(owner, scout, clerk)
    refused(clerk, "memory_ask_agent", agent="scout", query="gate")
    assert list(counts().items()) == [
        ("Open offers", 1),
        ("Conflicts to settle", 2),
        ("Decisions to review", 1),
        ("Failed jobs", 1),
        ("Refused calls", 1),
    ]
    reply = web.get("/app/")
    assert "clerk From scout: The <b>gate code" in words(reply)
    assert "<b>" not in reply.text
    for matter in reply.context["waiting"]:
        for each in (matter, *matter.examples):
            assert web.get(each.url).status_code == 200, each.url
    assert "Waiting for you" not in words(outsiders_web.get("/app/"))

    for prefix, uid in conflicts.items():
        web.post(f"{prefix}/app/conflicts/{uid}/settle/", {"keep": "both"})
    web.post(f"/in/{clerk.agent.space.uid}/app/decisions/{decision}/dismiss/")
    web.post(f"/in/{scout.agent.space.uid}/app/sources/jobs/{job}/cancel/")
    revoke_grant(caller=owner.caller, uid=given.uid)
    grant(owner, scout, clerk, "read")
    assert "Nothing needs you" in words(web.get("/app/"))


def test_a_failed_job_goes_once_its_source_is_sent_again(owner, counts):
    for name in ("cut.txt", "cut.txt", "other.txt"):
        send(owner, "Blue.", name)
        Job.objects.update(status="failed")
    assert counts() == {"Failed jobs": 2}
    send(owner, "Blue, and whole.", "cut.txt")
    assert counts() == {"Failed jobs": 1}


def test_a_refusal_stands_only_while_it_would_be_made_again(web, owner, scout, clerk, counts):
    def shown():
        return words(web.get("/app/"))

    ask = {"agent": "clerk", "query": "gate"}
    for _ in range(3):
        refused(scout, "memory_ask_agent", **ask)
    assert counts() == {"Refused calls": 1}
    assert "scout memory_ask_agent: clerk has not granted it “read” (3 times)" in shown()
    grant(owner, clerk, scout, "read", collection="open")
    assert counts() == {}

    refused(scout, "memory_ask_agent", collection="closed", **ask)
    assert "only some collections" in shown()
    grant(owner, clerk, scout, "read")
    pause_agent(caller=owner.caller, agent="clerk")
    assert "clerk is paused" in shown()
    resume_agent(caller=owner.caller, agent="clerk")
    assert counts() == {}

    refused(scout, "memory_ask_agent", agent="clark", query="gate")
    assert "named no agent of yours" in shown()
    scout.call("memory_ask_agent", **ask)
    assert counts() == {}

    update_agent(caller=owner.caller, agent="scout", capabilities=["read"])
    refused(scout, "memory_add", text="Blue.")
    assert "lacks the “write” capability" in shown()
    update_agent(caller=owner.caller, agent="scout", capabilities=["read", "write"])
    assert counts() == {}

    refused(scout, "memory_delete", id="x")
    assert counts() == {"Refused calls": 1}
    WireEvent.objects.update(at=timezone.now() - timedelta(hours=25))
    assert counts() == {}


def test_more_agents_cost_no_more_queries(web, owner, clerk):
    def queries_with(*names):
        for name in names:
            bot = make_agent(owner, name)
            disagree(bot), flag_decision(bot), offer(owner, bot, clerk)
            refused(bot, "memory_ask_agent", agent="clerk", query="gate")
            Job.objects.create(space=bot.agent.space, kind="export", status="failed")
        with CaptureQueriesContext(connection) as queries:
            found = waiting_for(owner.caller)
        return len(queries), {(each.count, len(each.examples)) for each in found}

    web.get("/app/")
    few, _ = queries_with("a")
    assert queries_with("b", "c", "d", "e") == (few, {(5, 3)})
