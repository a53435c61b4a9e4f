import runpy
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from accounts.models import TokenUsage
from config.environment import BadSetting
from config.settings import base
from core.llm import (
    BudgetSpent,
    ModelDown,
    PromptRefused,
    complete,
    is_configured,
    replies,
    transport,
    usage_today,
)
from memory.models import Space
from tests.fakes.llm import HANG_UP, Failure, Raw
from tests.support.memory import at_once
from tests.support.server import eventually


def ask(person, text="Say something.", *, purpose="test", max_tokens=50, **options):
    return complete(
        space_id=person.user.space_id,
        purpose=purpose,
        messages=[{"role": "user", "content": text}],
        max_tokens=max_tokens,
        **options,
    )


def used(person):
    return usage_today(person.user.space_id)


def completion(content, **fields):
    return Raw({"choices": [{"message": {"role": "assistant", "content": content}}], **fields})


@pytest.fixture
def waits(monkeypatch):
    """The pauses between attempts, recorded and not made."""
    seconds = []
    monkeypatch.setattr(transport, "sleep", seconds.append)
    return seconds


def test_no_model_is_configured_by_default(owner):
    assert not is_configured()
    with pytest.raises(ModelDown, match="FERNERY_LLM_URL"):
        ask(owner)


@pytest.mark.parametrize("path", ["", "/v1/", "/v1/chat/completions"])
def test_it_asks_the_configured_model(owner, llm, settings, path):
    settings.LLM_URL = llm.url.removesuffix("/v1") + path
    llm.say("Something.")
    assert ask(owner) == "Something."
    assert llm.calls[0].body == {
        "model": "fake",
        "messages": [{"role": "user", "content": "Say something."}],
        "max_tokens": 50,
    }


def test_secrets_never_reach_the_prompt(owner, llm):
    token = "ghp_" + "aB3dE5" * 6
    ask(owner, f"Use {token} or {llm.key}, \ud800and password=hunter22x.")
    assert llm.prompts == [
        "Use [redacted:github_token] or [redacted:secret], and password=[redacted:password]."
    ]


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("<think>Hmm.\nWell.</think>\n\nYes.", "Yes."),
        ("Hmm.</think>Yes.", "Yes."),
        ("<think>Never finished", ""),
        ("```text\nYes.\n```", "Yes."),
        ("Run:\n```\nls\n```", "Run:\n```\nls\n```"),
        ("Y\0es.", "Yes."),
        ("word " * 51, ""),
        (completion(None), ""),
        (completion([{"type": "thinking"}, {"type": "text", "text": "Yes."}]), "Yes."),
    ],
)
def test_only_the_answer_is_returned(owner, llm, reply, answer):
    llm.say(reply)
    assert ask(owner) == answer


@pytest.mark.parametrize(
    "wrapping", ["%s", "```json\n%s\n```", "Sure {really}: %s Done.", '<think>{"a": 0}</think>%s']
)
def test_json_is_taken_out_of_its_wrapping(owner, llm, wrapping):
    llm.say(wrapping % '{"a": {"b": "}"}}')
    assert ask(owner, json=True) == '{"a": {"b": "}"}}'
    assert [call.body["response_format"] for call in llm.calls] == [{"type": "json_object"}]


@given(st.text('{}[]":, a1`\n</think>'))
def test_cleaning_a_reply_only_removes(text):
    assert replies.json_in(replies.answer_in(text)) in text


def test_a_servers_dialect_is_learnt_once(owner, llm):
    llm.unsupported = {"max_tokens", "response_format"}
    assert [ask(owner, json=True), ask(owner, json=True)] == ["OK", "OK"]
    assert len(llm.calls) == 4
    assert llm.calls[-1].body.keys() == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize("failure", [Failure(429), Failure(500), Failure(503), HANG_UP])
def test_what_is_passing_is_tried_three_times(owner, llm, failure):
    llm.say(failure, failure, "At last.", failure, failure, failure)
    assert ask(owner) == "At last."
    with pytest.raises(ModelDown):
        ask(owner)
    assert len(llm.calls) == 6
    assert used(owner).tokens == 4


def test_retry_after_is_obeyed_unless_it_is_long(owner, llm, waits):
    past = "Wed, 21 Oct 2015 07:28:00 GMT"
    llm.say(Failure(429, retry_after=2), Failure(503, retry_after=past), "OK")
    llm.say(Failure(429, retry_after=3600))
    assert ask(owner) == "OK"
    with pytest.raises(ModelDown, match="429"):
        ask(owner)
    assert (waits, len(llm.calls)) == ([2, 0], 4)


@pytest.mark.parametrize(
    ("reply", "error", "cause"),
    [
        (Failure(404, "No such model."), ModelDown, "404.*No such model"),
        (Failure(400, "No such model."), ModelDown, "400"),
        (Failure(429, code="insufficient_quota"), ModelDown, "insufficient_quota"),
        (Failure(400, code="context_length_exceeded"), PromptRefused, "context_length"),
        (Raw(b"", 307, {"Location": "/v1/chat/completions"}), ModelDown, "307"),
        (Raw(b"<html>"), ModelDown, "chat completion"),
        (Raw({"choices": []}), ModelDown, "chat completion"),
        (completion(7), ModelDown, "chat completion"),
    ],
)
def test_a_lasting_failure_is_named_and_not_retried(owner, llm, reply, error, cause):
    llm.say(reply)
    with pytest.raises(error, match=cause) as caught:
        ask(owner)
    assert (caught.type, len(llm.calls), used(owner).tokens) == (error, 1, 0)


def test_the_key_is_in_no_error(owner, llm, settings):
    llm.say(Failure(400, f"Not with {llm.key}."))
    for settings.LLM_KEY in (llm.key, "another-key", "a-key\nin-two"):
        with pytest.raises(ModelDown) as caught:
            ask(owner)
        assert settings.LLM_KEY[:5] not in str(caught.value)


def test_a_stalled_call_ends_and_is_charged_in_full(owner, llm, settings):
    llm.stalled, settings.LLM_TIMEOUT = True, 0.2
    with pytest.raises(ModelDown, match=r"within 0\.2 s"):
        ask(owner)
    assert used(owner).tokens > 50


def test_tokens_are_counted_by_account_and_purpose(owner, outsider, llm):
    for purpose in ("judge", "judge", "rewrite"):
        ask(owner, purpose=purpose)
    assert used(owner).by_purpose == {"judge": 6, "rewrite": 3}
    assert used(outsider).tokens == 0


@pytest.mark.parametrize("usage", [None, {"total_tokens": 0}, {"total_tokens": -9}, "many"])
def test_tokens_are_estimated_when_the_server_does_not_count(owner, llm, usage):
    llm.say(completion("x" * 30, usage=usage))
    ask(owner, "y" * 60)
    assert used(owner).tokens == 38


def test_a_spent_budget_stops_one_account_for_the_day(owner, outsider, llm, settings):
    settings.LLM_DAILY_TOKENS = 5
    ask(owner, purpose="judge")
    ask(owner, purpose="rewrite")
    with pytest.raises(BudgetSpent, match="midnight UTC"):
        ask(owner)
    assert (used(owner).is_spent, len(llm.calls)) == (True, 2)
    assert ask(outsider) == "OK"
    TokenUsage.objects.update(day=timezone.now().date() - timedelta(days=1))
    assert ask(owner) == "OK"


def test_a_budget_of_zero_is_no_limit(owner, llm, settings):
    settings.LLM_DAILY_TOKENS = 0
    assert [ask(owner), ask(owner)] == ["OK", "OK"]
    assert (used(owner).limit, used(owner).is_spent) == (None, False)


def test_a_space_without_an_account_has_no_tokens(db, llm):
    messages = [{"role": "user", "content": "Hello."}]
    with pytest.raises(BudgetSpent):
        complete(space_id=Space.objects.create().pk, purpose="x", messages=messages, max_tokens=5)


def test_parallel_calls_pass_the_budget_by_one_call_at_most(transactional_db, owner, llm, settings):
    settings.LLM_DAILY_TOKENS = 100
    llm.default = "word " * 50
    results = at_once(*[lambda n=n: ask(owner, purpose=f"purpose {n}") for n in range(6)])
    assert sum(isinstance(result, BudgetSpent) for result in results) == 4
    assert used(owner).tokens == 104


def test_a_call_under_way_counts_and_locks_nothing(transactional_db, owner, llm, settings):
    settings.LLM_DAILY_TOKENS, llm.stalled = 50, True
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(at_once, lambda: ask(owner))
        assert llm.asked.wait(30)
        with connection.cursor() as cursor:
            cursor.execute("SELECT FROM accounts_user FOR UPDATE NOWAIT")
        with pytest.raises(BudgetSpent):
            ask(owner)
        llm.release()
    assert (first.result(), used(owner).tokens) == (["OK"], 3)


def test_a_url_without_a_model_stops_the_start(monkeypatch):
    monkeypatch.setenv("FERNERY_LLM_URL", "http://127.0.0.1/v1")
    with pytest.raises(BadSetting, match=r"^FERNERY_LLM_MODEL "):
        runpy.run_path(base.__file__)


def test_a_model_that_hangs_holds_only_so_many_threads(owner, llm, settings, monkeypatch):
    monkeypatch.setattr(transport, "SEAT_SECONDS", 0)
    settings.DATABASE_POOL, llm.stalled = 2, True
    request = {"messages": [{"role": "user", "content": "Hello."}], "max_tokens": 5}
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(transport.ask, request)
        eventually(lambda: llm.calls)
        with pytest.raises(ModelDown, match="busy with earlier calls"):
            ask(owner)
        llm.release()
        first.result()
    assert transport.ask(request)
