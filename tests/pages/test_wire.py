import html
import json
import re

import pytest
from django.utils import timezone

from agents_app.models import Agent, Grant, WireEvent
from agents_app.wire import reading
from agents_app.wire.reporting import report_events
from core.errors import NotFound
from tests.support.agents import grant, make_agent


@pytest.fixture
def pair(owner, hashed):
    return make_agent(owner, "scout"), make_agent(owner, "planner")


def actions(response):
    return [event["action"] for event in response.context["events"]]


def test_the_list_filters_and_is_private(owner, pair, web, outsiders_web):
    scout, planner = pair
    scout.call("memory_stats")
    with pytest.raises(NotFound):
        planner.call("memory_ask_agent", agent="scout", query="x")
    report_events(caller=owner.caller, given={"agent": "<b>far</b>", "action": "dig", "ok": False})

    def listed(**filters):
        return actions(web.get("/app/wire/", filters))

    assert listed() == ["dig", "memory_ask_agent", "memory_stats"]
    assert listed(agent=scout.agent.uid) == ["memory_ask_agent", "memory_stats"]
    assert listed(outcome="refused") == listed(action="ASK") == ["memory_ask_agent"]
    assert listed(origin="reported") == listed(outcome="failed") == ["dig"]
    for bad in [{"before": "x"}, {"agent": "\x00"}, {"action": "\x00"}, {"outcome": "?"}]:
        assert listed(**bad) == []
    assert listed(before=f"2999-01-01_{10**30}") == listed()
    assert "<b>far" not in web.get("/app/wire/").text + web.get("/app/canvas/").text
    assert "Nothing on the wire yet" in outsiders_web.get("/app/wire/").text
    assert "scout" not in outsiders_web.get("/app/canvas/").text


def test_pages_hold_each_row_once_in_few_queries(owner, pair, web, django_assert_max_num_queries):
    shared = {"user": owner.user, "agent": pair[0].agent, "door": "mcp", "at": timezone.now()}
    WireEvent.objects.bulk_create(WireEvent(action=str(n), **shared) for n in range(70))
    with django_assert_max_num_queries(10):
        first = web.get("/app/wire/")
    older = html.unescape(re.search(r'rel="next" href="([^"]+)"', first.text)[1])
    second = web.get(f"/app/wire/{older}")
    assert actions(first) + actions(second) == [str(n) for n in reversed(range(70))]
    assert 'rel="next"' not in second.text


def test_a_row_that_commits_late_is_still_news(owner):
    def add(pk):
        WireEvent.objects.create(pk=pk, user=owner.user, action=str(pk), door="rest")

    add(2)
    known, _ = reading.latest(owner.caller, known=frozenset())
    add(1)
    assert [event["action"] for event in reading.latest(owner.caller, known=known)[1]] == ["1"]


def test_the_canvas_changes_only_ones_own(pair, web, outsiders_web):
    scout, planner = pair
    made = grant(scout, planner)
    wanted = {"owner": planner.agent.uid, "grantee": scout.agent.uid, "permission": "offer"}
    places = {"places": json.dumps({scout.agent.uid: [10, -20]})}
    assert outsiders_web.post("/app/canvas/grant/", wanted).status_code == 404
    assert outsiders_web.post("/app/canvas/revoke/", {"grant": made.uid}).status_code == 404
    outsiders_web.post("/app/canvas/place/", places)
    assert (Grant.objects.count(), Agent.objects.exclude(x=None).count()) == (1, 0)

    board = web.post("/app/canvas/grant/", wanted | {"hours": 1, "collection": "post"}).json()
    assert (board["grants"][1]["collection"], bool(board["grants"][1]["expires_at"])) == ("post", 1)
    board = web.post("/app/canvas/place/", places).json()
    assert [(each["x"], each["y"]) for each in board["agents"]] == [(None, None), (10, -20)]
    for bad in ["", "[]", '{"a": [NaN, 0]}', '{"a": [1e99, 0]}', '{"a": [1]}']:
        assert web.post("/app/canvas/place/", {"places": bad}).status_code == 400
    assert web.post("/app/canvas/grant/", wanted | {"hours": "9" * 30}).status_code == 400
