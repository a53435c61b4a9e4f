"""How fast large files load, in how much memory, and what that costs recall meanwhile."""

import os
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, median

import platformdirs
import psutil

from benchmarks import report
from benchmarks.datasets import Suite
from benchmarks.errors import BenchmarkError
from benchmarks.files import write_chat_export, write_pdf
from benchmarks.progress import say
from benchmarks.server import Server
from benchmarks.targets import Check, at_least, at_most
from benchmarks.workload import SEED, invent_memories
from fernery import Client
from memory.embedding import load_embedder
from memory.index.analysis import Wording, analyse
from memory.readers.base import Document, Reading
from memory.readers.formats import read_document

STORED_BEFORE = 300
RECALLS_AT_REST = 15
PAUSE_SECONDS = 0.4
MEMORIES_EMBEDDED = 250
_GIGABYTE = 1024**3


@dataclass(frozen=True)
class Load:
    name: str
    memories: int
    passages: int
    seconds: float
    embedder_rate: float
    """Passages a second, with nothing else running: the mean of before and after."""
    worker_bytes: int
    """The peak, summed over the worker's processes and its reader."""
    recall_ratios: dict[str, float]
    """Median recall during the load, over the mean of the medians before and after it."""


def measure_ingest(server: Server, suites: list[Suite], pages: int, megabytes: float) -> list[Load]:
    corpora = [corpus for suite in suites if suite.is_conversation for corpus in suite.corpora]
    questions = [question.text for corpus in corpora for question in corpus.questions]
    random.Random(SEED).shuffle(questions)
    turns = invent_memories(corpora)
    stored = list(islice(turns, STORED_BEFORE))

    def account() -> Client:
        client = Client(server.url, server.create_key())
        client.call("memory_add_many", items=stored)
        return client

    loads = []
    with tempfile.TemporaryDirectory() as folder, account() as other:
        path = Path(folder, "input")
        # The first load only warms the worker up.
        sizes = [("pages", 5), ("pages", pages // 10), ("pages", pages)]
        for unit, size in [*sizes, ("MB", megabytes / 10), ("MB", megabytes)]:
            name = f"PDF, {size} pages" if unit == "pages" else f"Chat export, {size:g} MB"
            say(name)
            if unit == "pages":
                write_pdf(path, turns, int(size))
            else:
                write_chat_export(path, turns, size)
            with account() as loader:
                clients = {"same account": loader, "other account": other}
                loads.append(_measure(name, path, server, clients, cycle(questions)))
    return loads[1:]


def check_ingest(loads: list[Load]) -> list[Check]:
    checks = []
    for small, large in (loads[:2], loads[2:]):
        share = large.passages / large.seconds / large.embedder_rate
        checks += [
            at_most(f"{large.name}: worker's GB", large.worker_bytes / _GIGABYTE, 1.5),
            at_least(f"{large.name}: share of the embedder's rate", share, 0.5),
            at_most(f"{large.name}: time, over a tenth of it", large.seconds / small.seconds, 12),
            *(
                at_most(f"{large.name}: recall meanwhile, {who}", ratio, 2)
                for who, ratio in large.recall_ratios.items()
            ),
        ]
    return checks


def ingest_tables(loads: list[Load]) -> str:
    heads = ["Input", "memories", "passages", "seconds", "passages/s", "embedder alone", "MB"]
    rows: list[list[report.Cell]] = [
        [
            each.name,
            *(f"{count:,}" for count in (each.memories, each.passages)),
            *(each.seconds, each.passages / each.seconds, each.embedder_rate),
            f"{each.worker_bytes >> 20:,}",
        ]
        for each in loads
    ]
    return f"{report.table(heads, rows)}\n\n{report.table(*report.verdicts(check_ingest(loads)))}"


def _measure(
    name: str, path: Path, server: Server, clients: dict[str, Client], questions: Iterator[str]
) -> Load:
    loader, sample = clients["same account"], _passages_of(path)

    def recall_round() -> list[float]:
        seconds = []
        for client in clients.values():
            time.sleep(PAUSE_SECONDS / len(clients))
            started = time.perf_counter()
            client.call("memory_recall", query=next(questions))
            seconds.append(time.perf_counter() - started)
        return seconds

    def at_rest() -> tuple[list[list[float]], float]:
        while any(map(is_busy, clients.values())):
            time.sleep(1)
        return [recall_round() for _ in range(RECALLS_AT_REST)], _embedder_rate(sample)

    before, rate_before = at_rest()
    passages = loader.call("memory_stats").data["passages"]
    during, peak, started = [], 0, time.perf_counter()
    with path.open("rb") as file:
        job = loader.upload("memory_ingest", file, filename=path.name, wait=0).data
    while not job["finished_at"]:
        during.append(recall_round())
        peak = max(peak, _worker_bytes(server))
        job = loader.call("memory_job", id=job["job_id"]).data
    seconds = time.perf_counter() - started
    if job["status"] != "done":
        raise BenchmarkError(f"{name} did not load: {job['error']}")
    passages = loader.call("memory_stats").data["passages"] - passages
    after, rate_after = at_rest()

    def middle(rounds: list[list[float]], column: int) -> float:
        return median(each[column] for each in rounds)

    ratios = {
        who: middle(during, column) / mean([middle(before, column), middle(after, column)])
        for column, who in enumerate(clients)
    }
    return Load(
        name, job["added"], passages, seconds, mean([rate_before, rate_after]), peak, ratios
    )


def is_busy(client: Client) -> bool:
    unplaced = client.call("memory_describe").data["pending"]
    return bool(unplaced or client.call("memory_stats", diagnostics=False).data["pending_jobs"])


def _passages_of(path: Path) -> list[str]:
    """The first texts that the worker will embed."""
    records = read_document(Document(path, path.name), Reading(path.parent))
    return [
        passage.indexed
        for record in islice(records, MEMORIES_EMBEDDED)
        for passage in analyse(Wording(record.text, record.title, record.author, None))
    ]


def _embedder_rate(texts: list[str]) -> float:
    folder = (
        os.environ.get("FERNERY_MODEL_DIR") or platformdirs.user_cache_path("fernery") / "models"
    )
    spec = os.environ.get("FERNERY_EMBEDDER", "default")
    if not (embedder := load_embedder(spec, model_dir=Path(folder), url="", key="")):
        raise BenchmarkError("This benchmark needs an embedder.")
    embedder.embed(texts[:8])
    started = time.perf_counter()
    embedder.embed(texts)
    return len(texts) / (time.perf_counter() - started)


def _worker_bytes(server: Server) -> int:
    total = 0
    supervisor = psutil.Process(server.web_pid).parent()
    for process in supervisor.children(recursive=True) if supervisor else ():
        with suppress(psutil.Error):
            if process.cmdline()[-1:] in (["worker"], ["memory.readers.host"]):
                total += process.memory_info().rss
    return total
