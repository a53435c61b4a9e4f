"""`python -m benchmarks companion`."""

from typing import Annotated

import typer

from benchmarks import report
from benchmarks.companion.compression import (
    check_compression,
    compression_table,
    measure_compression,
)
from benchmarks.companion.graph import check_graph, graph_table, measure_graph
from benchmarks.companion.hooks import check_hooks, hooks_table, measure_hooks
from benchmarks.server import temporary_server
from benchmarks.targets import Check

app = typer.Typer(help="Measure the coding companion.", no_args_is_help=True)


@app.command()
def compression() -> None:
    """Shorten the real output of pytest, cargo, npm, tsc, git and grep."""
    results = measure_compression()
    _print(compression_table(results), check_compression(results))


@app.command()
def graph(samples: Annotated[int, typer.Option(min=1)] = 500) -> None:
    """Build the code graph of Django, and compare its calls with jedi's."""
    result = measure_graph(samples)
    _print(graph_table(result), check_graph(result))


@app.command()
def hooks(rounds: Annotated[int, typer.Option(min=1)] = 30) -> None:
    """Time the hooks of one turn, with the server up, down and silent."""
    with temporary_server() as server:
        result = measure_hooks(server, rounds)
    _print(hooks_table(result), check_hooks(result))


def _print(figures: str, checks: list[Check]) -> None:
    print(figures, report.table(*report.verdicts(checks)), report.hardware(), sep="\n\n")
