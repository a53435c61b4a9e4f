"""The commands that try a server as its operator would: at scale, under faults, and for long."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.faults.faults import FAULTS
from benchmarks.faults.measuring import check_faults, fault_tables, measure_faults
from benchmarks.options import AsJson, Folder, choose, conversations, show, sizes_in
from benchmarks.scale.measuring import check_scale, measure_scale, scale_tables
from benchmarks.server import temporary_folder
from benchmarks.soak import check_soak, measure_soak, soak_tables

app = typer.Typer()


@app.command()
def scale(
    folder: Folder,
    sizes: Annotated[str, typer.Option(help="Comma-separated.")] = "10000,100000,1000000",
    tenants: Annotated[int, typer.Option(min=1, help="Accounts on the server.")] = 1000,
    timed: Annotated[int, typer.Option(min=1, help="Questions timed for each row.")] = 60,
    checked: Annotated[int, typer.Option(min=1, help="Of them, searched exhaustively.")] = 30,
    keep: Annotated[
        Path | None, typer.Option(help="Keep the loaded servers here, and use them again.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Time recall in a very large space and beside many tenants, and check what it finds."""
    corpora = [corpus for suite in conversations(folder, None) for corpus in suite.corpora]
    wanted = sorted(sizes_in(sizes))
    with nullcontext(keep.absolute()) if keep else temporary_folder() as place:
        result = measure_scale(
            place, corpora, sizes=wanted, tenants=tenants, timed=timed, checked=checked
        )
    show(scale_tables(result), {"result": result, "checks": check_scale(result)}, {}, as_json)


@app.command()
def faults(
    only: Annotated[str | None, typer.Option(help=f"Any of {', '.join(FAULTS)}.")] = None,
    as_json: AsJson = False,
) -> None:
    """Break each part of a server under load. Exits with 1 unless every promise holds."""
    result = measure_faults(choose("--only", only, list(FAULTS)))
    checks = check_faults(result)
    show(fault_tables(result), {"result": result, "checks": checks}, {}, as_json)
    raise typer.Exit(0 if all(check.holds for check in checks) else 1)


@app.command()
def soak(
    minutes: Annotated[float, typer.Option(min=0.1)] = 60,
    as_json: AsJson = False,
) -> None:
    """Keep a server under a steady load, and watch its processes' memory."""
    result = measure_soak(minutes)
    show(soak_tables(result), {"result": result, "checks": check_soak(result)}, {}, as_json)
