"""Times recall with no sockets, with idle ones and with chatting ones, in turns."""

import multiprocessing
import random
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from multiprocessing.connection import Connection
from statistics import median, quantiles
from typing import Any

from benchmarks import report
from benchmarks.chat import crowd
from benchmarks.chat.people import Tally
from benchmarks.datasets import Suite
from benchmarks.errors import BenchmarkError
from benchmarks.ingest import is_busy
from benchmarks.progress import say
from benchmarks.server import HOST, second_web_process, temporary_server
from benchmarks.targets import Check, at_most
from benchmarks.workload import SEED, invent_memories
from fernery import Client

STORED = 400
AGENTS = 10
STORED_BY_AGENT = 20
PAUSE_SECONDS = 0.05
RAMP_SECONDS = 2.5
"""How long a reply takes, and so how long chatting takes to reach its full load."""
QUIET_SHARE = 0.25
"""How long the other two conditions last, beside chatting."""

NONE, IDLE, CHATTING = "No sockets", "Idle sockets", "Chatting"


@dataclass(frozen=True)
class Recalls:
    count: int
    median_ms: float
    p95_ms: float


@dataclass(frozen=True)
class ChatResult:
    sockets: int
    pace_seconds: float
    tally: Tally
    recalls: dict[str, Recalls]


def measure_chat(
    suites: list[Suite], *, sockets: int, rounds: int, seconds: float, pace: float
) -> ChatResult:
    corpora = [corpus for suite in suites for corpus in suite.corpora]
    questions = [question.text for corpus in corpora for question in corpus.questions]
    random.Random(SEED).shuffle(questions)
    times: dict[str, list[float]] = {NONE: [], IDLE: [], CHATTING: []}
    with ExitStack() as running:
        orders, model = running.enter_context(_crowd())
        server = running.enter_context(temporary_server(model))
        urls = [server.url, running.enter_context(second_web_process(server))]
        memories, key = invent_memories(corpora), server.create_key()
        clients = [running.enter_context(Client(url, key)) for url in urls]
        say("Filling the spaces.")
        clients[0].call("memory_add_many", items=list(islice(memories, STORED)))
        agents = _make_agents(server.url, server.create_key(), min(AGENTS, sockets), memories)
        while is_busy(clients[0]):
            time.sleep(1)
        asks = zip(cycle(clients), cycle(questions))

        def order(*words: Any) -> Tally:
            orders.send(words)
            return _answer(orders)

        order("gather", list(islice(_seats(urls, agents), sockets)), questions)
        _time_recalls(asks, seconds * QUIET_SHARE / 2)
        for number in range(rounds):
            say(f"Round {number + 1} of {rounds}")
            times[NONE] += _time_recalls(asks, seconds * QUIET_SHARE)
            order("arrive")
            times[IDLE] += _time_recalls(asks, seconds * QUIET_SHARE)
            orders.send(("chat", RAMP_SECONDS + seconds, pace))
            time.sleep(RAMP_SECONDS)
            times[CHATTING] += _time_recalls(asks, seconds)
            _answer(orders)
            tally = order("leave")
    recalls = {
        name: Recalls(len(own), median(own), quantiles(own, n=20, method="inclusive")[-1])
        for name, own in times.items()
    }
    return ChatResult(sockets, pace, tally, recalls)


def check_chat(result: ChatResult) -> list[Check]:
    medians = {name: recalls.median_ms for name, recalls in result.recalls.items()}
    return [
        at_most("Lost", result.tally.lost, 0),
        at_most("Repeated", result.tally.repeated, 0),
        *(
            at_most(f"{name}: median recall, over none", medians[name] / medians[NONE], 1.5)
            for name in (IDLE, CHATTING)
        ),
    ]


def chat_tables(result: ChatResult) -> str:
    tally = result.tally
    rows: list[list[report.Cell]] = [
        [name, each.count, each.median_ms, each.p95_ms] for name, each in result.recalls.items()
    ]
    load: list[report.Cell] = [
        *(result.sockets, result.pace_seconds, tally.messages, tally.reconnections)
    ]
    tables = [
        (["Sockets", "seconds between messages", "messages", "reconnections"], [load]),
        (["Recall", "calls", "median, ms", "p95, ms"], rows),
        report.verdicts(check_chat(result)),
    ]
    return "\n\n".join(report.table(*table) for table in tables)


@contextmanager
def _crowd() -> Iterator[tuple[Connection, dict[str, str]]]:
    """Where to send it orders, and the settings that point a server at its model."""
    processes = multiprocessing.get_context("spawn")
    ours, theirs = processes.Pipe()
    with socket.create_server((HOST, 0)) as listener:
        process = processes.Process(target=crowd.obey, args=(theirs, listener), daemon=True)
        process.start()
        theirs.close()
        url = f"http://{HOST}:{listener.getsockname()[1]}/v1"
    settings = {"LLM_URL": url, "LLM_MODEL": "fake", "LLM_KEY": "", "LLM_DAILY_TOKENS": "0"}
    try:
        yield ours, {f"FERNERY_{name}": value for name, value in settings.items()}
    finally:
        process.kill()
        process.join()


def _answer(orders: Connection) -> Tally:
    if isinstance(answer := orders.recv(), str):
        raise BenchmarkError(f"The people at the sockets failed: {answer}")
    return answer


def _make_agents(url: str, key: str, count: int, memories: Iterator[Any]) -> dict[str, str]:
    """Each agent's key, by its name."""
    keys = {}
    with Client(url, key) as owner:
        for name in (f"agent-{number}" for number in range(count)):
            owner.resource("POST", "agents/", name=name)
            keys[name] = owner.resource("POST", f"agents/{name}/keys/", name="Chat")["secret"]
            with Client(url, keys[name]) as agent:
                agent.call("memory_add_many", items=list(islice(memories, STORED_BY_AGENT)))
    return keys


def _seats(urls: list[str], agents: dict[str, str]) -> Iterator[tuple[list[str], str]]:
    for number, (name, key) in enumerate(cycle(agents.items())):
        addresses = [f"ws{url.removeprefix('http')}/ws/chat/{name}?html=1" for url in urls]
        yield addresses[:: 1 if number % 2 else -1], key


def _time_recalls(asks: Iterator[tuple[Client, str]], seconds: float) -> list[float]:
    times: list[float] = []
    ends = time.monotonic() + seconds
    while time.monotonic() < ends or len(times) < 2:
        client, question = next(asks)
        time.sleep(PAUSE_SECONDS)
        started = time.perf_counter()
        client.call("memory_recall", query=question)
        times.append((time.perf_counter() - started) * 1000)
    return times
