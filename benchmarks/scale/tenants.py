"""Fills the two servers. Importing this needs Django to be set up, on the crowded one's folder."""

import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from accounts import tokens
from accounts.models import ApiKey
from accounts.services import create_operator_key
from benchmarks.datasets import Corpus
from benchmarks.errors import BenchmarkError
from benchmarks.progress import say
from benchmarks.scale.corpus import Inventor
from benchmarks.scale.loading import fill, without_indexes
from benchmarks.server import served
from config.folder import DataFolder
from config.server.clients import connect
from memory import runtime
from memory.index.tuning import tune_space
from memory.models import Memory
from memory.sql import fetch

SMALL = 1_000
"""The size that every other is compared with."""
NEIGHBOUR = 200


@dataclass(frozen=True)
class Tenants:
    alone: str
    """The key of the only account on a server."""
    small: str
    """That of an account with the same memories, on the crowded server."""
    sized: dict[str, str]
    """By size, those of the larger accounts there."""
    neighbours: list[str]
    tuning_seconds: float
    """To count the largest space's terms and build its HNSW index."""


def load_tenants(folder: Path, corpora: list[Corpus], sizes: list[int], count: int) -> Tenants:
    """A folder that was filled before is used as it is."""
    record = folder / "tenants.json"
    if not record.exists():
        record.write_text(json.dumps(asdict(_load(folder, corpora, sizes, count))))
    return Tenants(**json.loads(record.read_text()))


def space_of(key: str) -> int:
    return ApiKey.objects.get(digest=tokens.digest(key)).space_id


def threads_of(space: int) -> list[str]:
    first = Memory.objects.filter(space=space, position=0).values_list("thread", flat=True)
    return [str(thread) for thread in first.order_by("pk")[:1000]]


def bytes_a_memory() -> float:
    [(size,)] = fetch("SELECT pg_database_size(current_database())", {})
    return size / Memory.objects.count()


def _load(folder: Path, corpora: list[Corpus], sizes: list[int], count: int) -> Tenants:
    if not (embedder := runtime.embedder()):
        raise BenchmarkError("This benchmark needs an embedder.")
    inventor = Inventor(corpora, embedder)
    with served(folder / "alone") as server, connect(DataFolder(folder / "alone/data")) as session:
        alone = server.create_key()
        [(space,)] = session.execute("SELECT space_id FROM accounts_apikey")
        fill(session, space, inventor.turns(0), SMALL, inventor.label)
        session.execute("VACUUM ANALYZE")

    wanted = [SMALL, *sizes, *[NEIGHBOUR] * (count - 1 - len(sizes))]
    keys = [create_operator_key(email=f"tenant-{n}@example.com") for n in range(len(wanted))]
    with connect(DataFolder(folder / "crowded/data")) as session:
        spaces = [space_of(key) for key in keys]
        with without_indexes(session):
            for seed, (space, size) in enumerate(zip(spaces, wanted, strict=True)):
                fill(session, space, inventor.turns(seed), size, inventor.label)
    for space, size in zip(spaces, [SMALL, *sizes], strict=False):
        say(f"Tuning the space of {size:,}.")
        started = time.perf_counter()
        list(tune_space(space))
    sized = dict(zip(map(str, sizes), keys[1:], strict=False))
    return Tenants(alone, keys[0], sized, keys[1 + len(sizes) :], time.perf_counter() - started)
