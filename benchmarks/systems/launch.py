"""Starts a system by name."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext

from benchmarks.server import Server, temporary_server
from benchmarks.systems.base import System, TimedSystem
from benchmarks.systems.bm25 import Bm25
from benchmarks.systems.fernery import Fernery
from benchmarks.systems.mem0 import running_mem0

TIMED_SYSTEMS = ("fernery", "mem0", "mem0-plain")
SYSTEMS = ("fernery", "bm25s", "mem0", "mem0-plain")


@contextmanager
def launch(name: str, server: Server | None) -> Iterator[System]:
    with nullcontext(Bm25()) if name == "bm25s" else launch_timed(name, server) as system:
        yield system


@contextmanager
def launch_timed(name: str, server: Server | None) -> Iterator[TimedSystem]:
    if name == "fernery":
        with launch_fernery(server) as fernery:
            yield fernery
    else:
        with running_mem0(name, hybrid=name == "mem0") as mem0:
            yield mem0


@contextmanager
def launch_fernery(server: Server | None) -> Iterator[Fernery]:
    with (
        nullcontext(server) if server else temporary_server() as running,
        closing(Fernery(running)) as fernery,
    ):
        yield fernery
