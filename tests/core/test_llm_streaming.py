import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.llm import BudgetSpent, ModelDown, is_remote, receiving, stream, usage_today
from core.llm.chunks import Assembly, Malformed
from core.llm.errors import ModelSlow
from tests.fakes.llm import HANG_UP, Failure, Pause, Raw, Use

USES = [Use("find", {"query": "the gate"}), Use("find", {"query": "é 🌿"}), Use("count")]


@pytest.fixture
def ask(owner, llm, monkeypatch):
    monkeypatch.setattr(receiving, "TICK_SECONDS", 0.01)

    def ask(text="Hello", watch=lambda text: None, **more):
        messages = [{"role": "user", "content": text}]
        given = {"purpose": "chat", "max_tokens": 50, "seconds": 60} | more
        return stream(space_id=owner.caller.space.pk, messages=messages, watch=watch, **given)

    ask.used = lambda: usage_today(owner.caller.space.pk).tokens
    return ask


def events(*deltas):
    chunks = [json.dumps({"choices": [{"delta": each}]}, ensure_ascii=False) for each in deltas]
    return [f"data: {each}" for each in [*chunks, "[DONE]"]]


def assembled(*pieces):
    assembly = Assembly()
    for piece in pieces:
        assembly.feed(piece)
    assembly.close()
    return assembly


@pytest.mark.parametrize(
    "habit",
    [
        {},
        {"omits": {"id"}},
        {"omits": {"index"}},
        pytest.param({"omits": {"id", "index"}}, id="omits both"),
        {"streams": False},
        pytest.param({"unsupported": {"stream_options", "max_tokens"}}, id="refuses options"),
    ],
    ids=str,
)
def test_text_and_calls_arrive_whole_from_any_server(ask, llm, habit):
    vars(llm).update(habit)
    llm.say(["Let me look.", *USES])

    said = ask()

    assert said.text == "Let me look."
    assert [Use(call.name, json.loads(call.arguments)) for call in said.calls] == USES
    assert len({call.id for call in said.calls} - {""}) == 3
    assert ask.used() == said.tokens
    assert (said.tokens == 7) == ("unsupported" not in habit)


@pytest.mark.parametrize(
    "fragments",
    [
        [(0, "a", "f", '{"x"'), (1, "b", "f", "{"), (0, None, None, ":1}"), (1, None, None, "}")],
        [(0, "a", "f", '{"x":1}'), (0, "b", "f", "{}")],
        [(0, None, "f", '{"x":1}'), (0, None, "f", "{}")],
        [(0, "a", "f", '{"x"'), (0, "a", "f", ":1}"), (1, "a", "f", {})],
    ],
    ids=["interleaved", "one index", "one index and no ids", "names and ids repeated"],
)
def test_fragments_find_their_call(fragments):
    deltas = [
        {"tool_calls": [{"index": index, "id": uid, "function": {"name": name, "arguments": text}}]}
        for index, uid, name, text in fragments
    ]

    first, second = assembled("\n\n".join([*events(*deltas), ""]).encode()).calls

    assert (first.name, first.arguments, second.arguments) == ("f", '{"x":1}', "{}")
    assert first.id != second.id


@given(
    st.lists(st.text(st.sampled_from('aé🌿\n\r\u2028{" '))),
    st.sampled_from(["\n\n", "\r\n\r\n", "\n", "\n\n: keep-alive\n\n"]),
    st.integers(1, 40),
)
def test_a_stream_may_be_cut_at_any_byte(texts, ending, size):
    body = ending.join([*events(*({"content": text} for text in texts)), ""]).encode()

    assembly = assembled(*(body[start : start + size] for start in range(0, len(body), size)))

    assert assembly.text == "".join(texts)
    assert assembly.is_done


@pytest.mark.parametrize(
    "body", [b"{}", b'{"choices"', b"data: [1]\n\n", b"data: no\n\n", b'data: {"choices": [3]}\n\n']
)
def test_what_is_no_completion_is_malformed(body):
    with pytest.raises(Malformed):
        assembled(body)


def test_reasoning_is_never_shown(ask, llm):
    pauses = [Pause(), Pause(), Pause()]
    llm.say(["<thi", pauses[0], "nk>Secret", pauses[1], "</think>\nThe answer", pauses[2], "."])
    shown = []

    def watch(text):
        shown.append(text)
        for pause in pauses[: 3 if any(shown) else 2]:
            if pause.reached.is_set():
                pause.release()

    assert ask(watch=watch).text == "The answer."
    assert "".join(shown).startswith("The")
    assert "The answer.".startswith("".join(shown))


def test_only_a_failure_before_the_first_word_is_retried(ask, llm):
    llm.say(Failure(503), [HANG_UP], ["Half", HANG_UP])

    with pytest.raises(ModelDown, match="in the middle"):
        ask()

    assert len(llm.calls) == 3
    assert ask.used() > 0


def test_secrets_are_neither_sent_nor_quoted(ask, llm, owner):
    llm.say([Failure(500, f"Bad key {llm.key}")])

    with pytest.raises(ModelDown, match=r"Bad key \[hidden\]"):
        ask(f"Mine is {owner.key}")

    assert owner.key not in llm.prompts[0]
    assert ask.used() == 0


def test_silence_and_slowness_have_limits(ask, llm, settings):
    llm.default = ["Half", Pause()]
    with pytest.raises(ModelSlow, match="did not finish in time"):
        ask(seconds=0.1)

    settings.LLM_TIMEOUT = 0.1
    with pytest.raises(ModelSlow, match="sent nothing"):
        ask()


def test_the_watcher_can_hang_up_before_any_answer(ask, llm):
    llm.stalled = True

    def watch(_):
        if llm.asked.is_set():
            raise InterruptedError

    with pytest.raises(InterruptedError):
        ask(watch=watch)
    assert 0 < ask.used() < 50


def test_a_server_that_never_stops_is_cut_off(ask, llm):
    chunk = f"{events({'content': 'on and on '})[0]}\n\n".encode()
    llm.say(Raw(iter(lambda: chunk, None)))

    assert ask().is_cut_off


def test_a_spent_budget_asks_nothing(ask, llm, settings):
    settings.LLM_DAILY_TOKENS = 1
    ask()

    with pytest.raises(BudgetSpent):
        ask()
    assert len(llm.calls) == 1


@pytest.mark.parametrize(
    ("url", "remote"),
    [
        ("", False),
        ("http://LOCALHOST:11434/v1", False),
        ("http://127.0.0.1:8080", False),
        ("http://[::1]:8080", False),
        ("http://192.0.2.7:8080", True),
        ("https://localhost.example.com/v1", True),
    ],
)
def test_a_model_is_remote_unless_on_loopback(settings, url, remote):
    settings.LLM_URL, settings.LLM_MODEL = url, "any"

    assert is_remote() is remote
