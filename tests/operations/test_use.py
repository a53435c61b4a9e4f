from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from config.demo.areas.use import invent
from core import llm as language_model
from core.watching import watched
from gateway.callers import key_caller
from operations import counting, store
from operations.models import DailySize, DailyUse
from operations.use import charts, noting, reading, recording
from tests.pages.markup import words
from tests.support.agents import make_agent

pytestmark = pytest.mark.usefixtures("hashed")


def call(key, tool, **arguments):
    headers = {"Authorization": f"Bearer {key}"}
    return Client().post(f"/api/v1/{tool}", arguments, "application/json", headers=headers)


def visit(person, **query):
    browser = Client()
    browser.force_login(person.user)
    return browser.get("/accounts/use/", query)


def legends(person, **query):
    drawn = visit(person, **query).context["charts"]
    return {each.name: {line.name: figure for line, figure in each.legend} for each in drawn}


def test_use_is_drawn_by_agent_and_by_key_for_its_owner_alone(owner, outsider):
    assert "Nothing used yet" in words(visit(owner, days="-1", by="\0"))
    scout = make_agent(owner, "scout")
    file = {"filename": "a.txt", "data": "eHl6"}
    call(owner.key, "memory_add", text="Ferry é", attachments=[file])
    call(owner.key, "memory_add", text="")
    call(scout.key, "memory_add_many", items=[{"text": "One"}, {"text": "Two"}])
    call(outsider.key, "memory_recall", query="ferry")
    owner.call("memory_add", text="Typed")

    assert legends(owner) == {
        "calls": {"You": "2", "scout": "1"},
        "written": {"You": "2", "scout": "2"},
        "memories": {"You": "2", "scout": "2"},
        "storage": {"You": "16 B", "scout": "6 B"},
        "tokens": {},
    }
    own, scouts = (str(key) for key in owner.user.keys.order_by("pk"))
    assert legends(owner, by="key")["written"] == {own: "1", scouts: "2", "No key": "1"}
    assert "1 gave an error" in words(visit(owner))
    assert legends(outsider)["calls"] == {"You": "1"}

    scout.agent.delete()
    after = legends(owner)
    assert after["calls"] == {"You": "2", "A deleted agent": "1"}
    assert after["memories"] == {"You": "2"}
    exported = {each.name: list(each.rows) for each in reading.export_use(owner.user.pk)}
    assert sum(row["calls"] for row in exported["daily-use"]) == 3


def test_tokens_go_to_the_key_and_agent_and_match_the_budget(owner, llm):
    scout = make_agent(owner, "scout")

    def ask(space_id):
        llm.say("Something.")
        messages = [{"role": "user", "content": "Say something."}]
        language_model.complete(space_id=space_id, purpose="judge", messages=messages, max_tokens=9)

    with watched(key_caller(scout.key), "memory_answer"):
        ask(scout.agent.space_id)
    ask(owner.user.space_id)
    half = f"{language_model.usage_today(owner.user.space_id).tokens // 2:,}"
    assert legends(owner)["tokens"] == {"You": half, "scout": half}
    key = str(scout.agent.space.keys.get())
    assert legends(owner, by="key")["tokens"] == {"No key": half, key: half}


def test_counting_a_call_asks_no_service(owner, django_assert_num_queries, monkeypatch):
    caller = key_caller(owner.key)
    with monkeypatch.context() as patch, django_assert_num_queries(0):
        patch.setattr(store, "client", None)
        for listener in (noting.note_call, counting.count_tool_call):
            listener(caller, "memory_recall", 1.0, None)
    recording.record_use()
    assert DailyUse.objects.get().calls == 1


def test_the_use_of_an_account_that_has_gone_is_dropped(owner, outsider):
    for person in (owner, outsider):
        call(person.key, "memory_recall", query="ferry")
    outsider.user.delete()
    recording.record_use()
    assert DailyUse.objects.get().user == owner.user


def test_a_size_holds_over_days_when_the_server_was_off(owner):
    today = timezone.now().date()
    for back, memories in [(500, 9), (20, 3), (2, 5)]:
        DailySize.objects.create(user=owner.user, day=today - timedelta(back), memories=memories)
    recording.drop_old_use()
    recording.measure_all()
    held = reading.levels(owner.user.pk, reading.last_days(5))
    assert held["memories"] == {0: [3, 3, 5, 5, 0]}
    assert DailySize.objects.count() == 3


def test_the_demos_past_fills_every_chart_once(owner):
    for number in range(7):
        make_agent(owner, f"agent-{number}").call("memory_add", text="The ferry is blue.")
    invent(owner.user)
    first = legends(owner)
    invent(owner.user)
    assert legends(owner) == first
    assert all(first.values())
    assert list(first["calls"])[5:] == ["3 others"]


@given(st.lists(st.lists(st.integers(0, 10**13), min_size=4, max_size=4), min_size=1, max_size=9))
def test_bars_stay_in_their_box_and_in_proportion(rows):
    series = dict(enumerate(rows))
    colours = charts.colours_for(series)
    lines = [charts.Line(str(who), colour, series[who]) for who, colour in colours.items()]
    chart = charts.Chart("c", "C", reading.last_days(4), lines)
    totals = [sum(day) for day in zip(*rows, strict=True)]
    top = charts.round_up(max(totals))
    assert max(totals) <= top <= max(2, 2 * max(totals))
    for bar, total in zip(chart.bars(), totals, strict=True):
        height = sum(float(piece.height) for piece in bar.pieces)
        assert height == pytest.approx(100 * total / top, abs=0.05)
        assert 0 <= float(bar.x) <= 100 - float(bar.width)
