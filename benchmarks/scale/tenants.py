"""Fills the two servers. Importing this needs Django to be set up, on the crowded one's folder."""

import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import psycopg

from accounts import tokens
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

SMALL = 1_000
"""The size that every other is compared with."""
NEIGHBOUR = 200
_SPACE_OF_KEY = "SELECT space_id FROM accounts_apikey WHERE digest = %s"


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


def space_of(session: psycopg.Connection, key: str) -> int:
    [(space,)] = session.execute(_SPACE_OF_KEY, [tokens.digest(key)])
    return int(space)


def _load(folder: Path, corpora: list[Corpus], sizes: list[int], count: int) -> Tenants:
    if not (embedder := runtime.embedder()):
        raise BenchmarkError("This benchmark needs an embedder.")
    inventor = Inventor(corpora, embedder)
    with served(folder / "alone") as server, connect(DataFolder(folder / "alone/data")) as session:
        alone = server.create_key()
        fill(session, space_of(session, alone), inventor.turns(0), SMALL, inventor.label)
        session.execute("VACUUM ANALYZE")

    wanted = [SMALL, *sizes, *[NEIGHBOUR] * (count - 1 - len(sizes))]
    keys = [create_operator_key(email=f"tenant-{n}@example.com") for n in range(len(wanted))]
    with connect(DataFolder(folder / "crowded/data")) as session:
        spaces = [space_of(session, key) for key in keys]
        with without_indexes(session):
            for seed, (space, size) in enumerate(zip(spaces, wanted, strict=True)):
                fill(session, space, inventor.turns(seed), size, inventor.label)
    for space, size in zip(spaces, [SMALL, *sizes], strict=False):
        say(f"Tuning the space of {size:,}.")
        started = time.perf_counter()
        list(tune_space(space))
    sized = dict(zip(map(str, sizes), keys[1:], strict=False))
    return Tenants(alone, keys[0], sized, keys[1 + len(sizes) :], time.perf_counter() - started)
