"""The code graph on Django's source: how its building scales, and whether jedi agrees with it."""

import random
import shutil
import statistics
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import jedi

from benchmarks import report
from benchmarks.companion.outputs import DJANGO, run
from benchmarks.targets import Check, at_least, at_most
from fernery.code import building, store
from fernery.code.graph import Graph

_SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
_ROUNDS, _EDITS = 5, 50


@dataclass
class Build:
    files: int
    kilobytes: int
    seconds: float


@dataclass
class GraphResult:
    builds: list[Build]
    edit_seconds: float
    """The median, with finding the edited file among all."""
    certain: int
    guessed: int
    sampled: int
    agreed: int
    unresolved_by_jedi: int


def measure_graph(samples: int, source: Path = DJANGO) -> GraphResult:
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve() / "source"
        shutil.copytree(
            source, root / source.name, ignore=shutil.ignore_patterns("__pycache__", "locale")
        )
        run("git", "git init -q && git add -A", root)
        paths = building.source_files(root)
        chance.shuffle(paths)
        parts = [paths[: round(len(paths) * share)] for share in _SHARES]
        # The sizes take turns, so that a slow spell of the machine's befalls all alike.
        rounds = [[_build(root, part) for part in parts] for _ in range(_ROUNDS)]
        builds = [min(each, key=lambda build: build.seconds) for each in zip(*rounds, strict=True)]
        with closing(store.open_for_writing(Path(folder, "whole"))) as database:
            building.refresh(database, root)
            edits = []
            for path in paths[:_EDITS]:
                (root / path).write_bytes((root / path).read_bytes() + b"\n")
                started = time.perf_counter()
                building.refresh(database, root)
                edits.append(time.perf_counter() - started)
            counts = _agreement(Graph(database), root, samples, chance)
    return GraphResult(builds, statistics.median(edits), *counts)


def _build(root: Path, paths: list[str]) -> Build:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(store.open_for_writing(Path(folder, "graph"))) as database,
    ):
        started = time.perf_counter()
        building.update(database, root, paths)
        seconds = time.perf_counter() - started
    return Build(len(paths), sum((root / path).stat().st_size for path in paths) // 1024, seconds)


def _agreement(graph: Graph, root: Path, samples: int, chance: random.Random) -> list[int]:
    """A sample that jedi cannot resolve counts against the graph."""
    calls = [each for each in graph.calls() if graph.path_of(each).endswith(".py")]
    resolved = [(call, *graph.targets(call)) for call in calls]
    certain = [
        (call, targets[0]) for call, targets, is_certain in resolved if targets and is_certain
    ]
    project, agreed, unresolved = jedi.Project(root), 0, 0
    chosen = chance.sample(certain, min(samples, len(certain)))
    for call, target in chosen:
        script = jedi.Script(path=root / graph.path_of(call), project=project)
        names = script.goto(call.line, call.column, follow_imports=True)
        home = root / graph.path_of(target)
        unresolved += not names
        agreed += any(
            n.module_path == home
            and n.name == target.name
            and target.line <= n.line <= target.last_line
            for n in names
        )
    guessed = sum(bool(targets) and not is_certain for _, targets, is_certain in resolved)
    return [len(certain), guessed, len(chosen), agreed, unresolved]


def check_graph(result: GraphResult) -> list[Check]:
    rates = [each.seconds / each.kilobytes for each in result.builds]
    whole = result.builds[-1].seconds
    return [
        at_most("Time a kilobyte, of the whole over an eighth", rates[-1] / rates[0], 1.25),
        at_most("One edit, as a share of the build", result.edit_seconds / whole, 0.01),
        at_least("Certain calls on which jedi agrees", result.agreed / result.sampled, 0.9),
    ]


def graph_table(result: GraphResult) -> str:
    rows: list[list[report.Cell]] = [
        [b.files, b.kilobytes, f"{b.seconds:.2f}"] for b in result.builds
    ]
    return (
        f"{report.table(['Files', 'KB', 'Seconds'], rows)}\n\n"
        f"One edit: {result.edit_seconds * 1000:.1f} ms. "
        f"Calls: {result.certain:,} certain, {result.guessed:,} guessed. Of "
        f"{result.sampled} sampled, jedi agrees on {result.agreed} and cannot resolve "
        f"{result.unresolved_by_jedi}."
    )
