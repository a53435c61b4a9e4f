"""The commands of `python -m benchmarks`."""

import signal
import sys
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from django.test import override_settings

from benchmarks import operating, report
from benchmarks.ablations import ablation_table, measure_ablations
from benchmarks.changes import check_pairs, measure_pairs, read_pairs
from benchmarks.chat.measuring import chat_tables, check_chat, measure_chat
from benchmarks.companion import cli as companion
from benchmarks.consolidation import check_costs, cost_tables, measure_cost
from benchmarks.crowd import check_crowd
from benchmarks.datasets import load_suites
from benchmarks.errors import BenchmarkError
from benchmarks.fit import SUITE_WEIGHTS, collect_examples, fit_and_validate
from benchmarks.ingest import check_ingest, ingest_tables, measure_ingest
from benchmarks.multihop import measure_multihop, multihop_table
from benchmarks.options import (
    AsJson,
    DataDir,
    Folder,
    Systems,
    Url,
    choose,
    conversations,
    server_at,
    show,
    sizes_in,
)
from benchmarks.progress import say
from benchmarks.quality import measure_quality
from benchmarks.scanning import SETS, measure_scan, read_cases, scan_table
from benchmarks.server import temporary_django, temporary_server
from benchmarks.spaces import check_spaces, spaces_tables
from benchmarks.speed import check_targets, measure_speed
from benchmarks.systems.fernery import Fernery
from benchmarks.systems.launch import SYSTEMS, TIMED_SYSTEMS, launch, launch_fernery, launch_timed
from benchmarks.tree import check_tree, tree_tables
from benchmarks.workload import plan_stages

app = typer.Typer(
    help="Measure Fernery's recall quality and speed, beside other systems.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.add_typer(companion.app, name="companion")
app.add_typer(operating.app)


@app.command()
def quality(
    folder: Folder,
    systems: Systems = "fernery,bm25s,mem0",
    suites: Annotated[str | None, typer.Option(help="Comma-separated; all by default.")] = None,
    mixed: Annotated[
        bool, typer.Option(help="Also score each conversation in one space with xquad-en.")
    ] = True,
    url: Url = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Score how much of each question's evidence is recalled."""
    server, names = server_at(url, data_dir), choose("--systems", systems, SYSTEMS)
    found = {suite.name: suite for suite in load_suites(folder)}
    chosen = [found[name] for name in choose("--suites", suites, list(found))]
    results, descriptions = {}, {}
    for name in names:
        with launch(name, server) as system:
            descriptions[name] = system.description
            results[name] = measure_quality(system, chosen, mixed=mixed)
    show(report.quality_tables(results), {"results": results}, descriptions, as_json)


@app.command()
def speed(
    folder: Folder,
    systems: Systems = "fernery,mem0,mem0-plain",
    sizes: Annotated[str, typer.Option(help="Comma-separated.")] = "600,1000,6000,10000,100000",
    samples: Annotated[int, typer.Option(min=1, max=900, help="Timed calls at a size.")] = 100,
    peer_limit: Annotated[int, typer.Option(min=0, help="The largest size for mem0.")] = 6000,
    crowd: Annotated[float, typer.Option(min=0, help="Seconds of recalls by 16 clients.")] = 20,
    url: Url = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Time single recalls and adds in stores of several sizes, which take turns."""
    server, names = server_at(url, data_dir), choose("--systems", systems, TIMED_SYSTEMS)
    stages = plan_stages(load_suites(folder), sizes_in(sizes), samples)
    within_limit = [stage for stage in stages if stage.size <= peer_limit]
    with ExitStack() as running:
        if "fernery" in names and not server:
            server = running.enter_context(temporary_server({}, "--processes", "2"))
        plans = [
            (running.enter_context(launch_timed(name, server)), own)
            for name in names
            if (own := stages if name == "fernery" else within_limit)
        ]
        results, throughput = measure_speed(plans), None
        for system, own in plans:
            if crowd and isinstance(system, Fernery):
                system.use_store(0)
                asked = [query for stage in own for turn in stage.rounds for query in turn.queries]
                throughput = system.crowd(asked, crowd)
    descriptions = {system.name: system.description for system, _ in plans}
    checks = check_targets(results) + (check_crowd(throughput) if throughput else [])
    data = {"samples": samples, "results": results, "crowd": throughput, "checks": checks}
    show(report.speed_tables(results, checks), data, descriptions, as_json)


@app.command()
def ingest(
    folder: Folder,
    pages: Annotated[int, typer.Option(min=10, help="Of the PDF.")] = 500,
    megabytes: Annotated[float, typer.Option(min=1, help="Of the chat export.")] = 200,
    as_json: AsJson = False,
) -> None:
    """Load a large PDF and a large chat export, and a tenth of each, while recalling."""
    suites = load_suites(folder)
    with temporary_server() as server:
        loads = measure_ingest(server, suites, pages, megabytes)
    show(ingest_tables(loads), {"loads": loads, "checks": check_ingest(loads)}, {}, as_json)


@app.command()
def chat(
    folder: Folder,
    sockets: Annotated[int, typer.Option(min=1, max=200)] = 100,
    rounds: Annotated[int, typer.Option(min=1)] = 3,
    seconds: Annotated[float, typer.Option(min=1, help="Of chatting, in each round.")] = 25,
    pace: Annotated[float, typer.Option(min=3, help="Seconds between a person's messages.")] = 30,
    as_json: AsJson = False,
) -> None:
    """Count what open chat sockets on two web processes lose, and time recall beside them."""
    suites = conversations(folder, None)
    result = measure_chat(suites, sockets=sockets, rounds=rounds, seconds=seconds, pace=pace)
    show(chat_tables(result), {"result": result, "checks": check_chat(result)}, {}, as_json)


@app.command()
def consolidation(
    folder: Folder,
    suites: Annotated[str | None, typer.Option(help="Comma-separated; all by default.")] = None,
    url: Url = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Score recall on conversations before and after they are consolidated."""
    chosen = conversations(folder, suites)
    with launch_fernery(server_at(url, data_dir)) as fernery:
        costs = {suite.name: measure_cost(fernery, suite) for suite in chosen}
    data = {"results": costs, "checks": check_costs(costs)}
    show(cost_tables(costs), data, {fernery.name: fernery.description}, as_json)


@app.command()
def ablations(
    folder: Folder,
    suites: Annotated[str | None, typer.Option(help="Comma-separated; all by default.")] = None,
    rerank: Annotated[bool, typer.Option(help="Also try the cross-encoder; slow.")] = False,
    url: Url = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Score recall on conversations stage by stage, and without each group of terms."""
    chosen = conversations(folder, suites)
    with launch_fernery(server_at(url, data_dir)) as fernery:
        found = {each.name: measure_ablations(fernery, each, rerank=rerank) for each in chosen}
    show(ablation_table(found), {"results": found}, {fernery.name: fernery.description}, as_json)


@app.command()
def fit(folder: Folder, url: Url = None, data_dir: DataDir = None, as_json: AsJson = False) -> None:
    """Fit the final weights of ranking again, and print them. No file is changed."""
    server = server_at(url, data_dir)
    suites = [suite for suite in load_suites(folder) if suite.name in SUITE_WEIGHTS]
    if not suites:
        raise BenchmarkError(f"{folder} holds no locomo*.json or beam/*/chat.json to fit on.")
    with launch_fernery(server) as fernery:
        examples = collect_examples(fernery, suites)
    fitted = fit_and_validate(examples)
    show(report.fit_tables(fitted), asdict(fitted), {fernery.name: fernery.description}, as_json)


@app.command()
def pairs(
    files: Annotated[
        list[Path],
        typer.Argument(exists=True, dir_okay=False, help="JSON Lines of old, new and relation."),
    ],
    url: Url = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Score how often a new fact supersedes an old one, or is raised as a conflict."""
    server, read = server_at(url, data_dir), {str(path): read_pairs(path) for path in files}
    results = {}
    with launch_fernery(server) as fernery:
        for name, own in read.items():
            say(f"{fernery.name}: {name}")
            results[name] = measure_pairs(fernery, own)
    checks = [check for name, shares in results.items() for check in check_pairs(name, shares)]
    data, descriptions = {"results": results, "checks": checks}, {fernery.name: fernery.description}
    show(report.pairs_tables(results, checks), data, descriptions, as_json)


@app.command()
def tree(
    folder: Folder,
    sizes: Annotated[str, typer.Option(help="Comma-separated.")] = "1000,10000,100000",
    embedder: Annotated[str, typer.Option(help="For --sizes only; hash loads quickly.")] = "",
    descent: Annotated[int, typer.Option(min=0, help="Memories to descend; 0 skips it.")] = 5000,
    as_json: AsJson = False,
) -> None:
    """Measure what a descent of the topic tree finds, and time building and opening the tree."""
    suites, wanted = load_suites(folder), sorted(sizes_in(sizes))
    with temporary_django():
        from benchmarks.tree_trials import measure_cost, measure_descent

        descents = measure_descent(suites, descent) if descent else []
        with override_settings(**{"EMBEDDER": embedder} if embedder else {}):
            costs = [measure_cost(suites, size) for size in wanted]
    checks = check_tree(descents, costs)
    data = {"descents": descents, "costs": costs, "checks": checks}
    notes = {"timed with": embedder or "the default embedder"}
    show(tree_tables(descents, costs, checks), data, notes, as_json)


@app.command()
def spaces(
    folder: Folder,
    sizes: Annotated[
        str, typer.Option(help="Comma-separated. None is less than all of LoCoMo.")
    ] = "1,20000",
    spaces: Annotated[int, typer.Option(min=2, max=1000, help="That the reader has.")] = 50,
    questions: Annotated[int | None, typer.Option(min=1, help="All by default.")] = None,
    filler: Annotated[
        str | None, typer.Option(help="The suite that pads a size: beam if there, or locomo.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Time and score recall over many readable spaces, and over one with the same memories."""
    found, wanted = {suite.name: suite for suite in conversations(folder, None)}, sizes_in(sizes)
    if "locomo" not in found:
        raise BenchmarkError(f"{folder} holds no locomo*.json.")
    padding = found[choose("--filler", filler, list(found))[-1]]
    with temporary_django():
        from benchmarks.spaces_trials import compare_spaces

        compared = compare_spaces(
            found["locomo"], padding, sizes=wanted, spaces=spaces, questions=questions
        )
    data = {"results": compared, "checks": check_spaces(compared)}
    show(spaces_tables(compared), data, {"padded with": padding.name}, as_json)


@app.command()
def multihop(
    folder: Folder,
    suites: Annotated[str | None, typer.Option(help="Comma-separated; all by default.")] = None,
    url: Url = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Score plain recall, hops and gathering on conversations, at equal numbers of results."""
    chosen = conversations(folder, suites)
    with launch_fernery(server_at(url, data_dir)) as fernery:
        groups = measure_multihop(fernery, chosen)
    show(multihop_table(groups), {"results": groups}, {fernery.name: fernery.description}, as_json)


@app.command()
def scan(
    files: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, dir_okay=False, help="Those in benchmarks/scan/ by default."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Count what the marketplace's scan catches in labelled texts, and its false alarms."""
    scores = {path.stem: measure_scan(read_cases(path)) for path in files or SETS}
    tables = "\n\n".join(scan_table(name, score) for name, score in scores.items())
    show(tables, {"results": scores}, {}, as_json)


@app.command()
def charts() -> None:
    """Draw the charts in docs/images from the tables in docs/benchmarks.md."""
    from benchmarks.charts import draw_charts

    print(*draw_charts(), sep="\n")


def main() -> None:
    # Leaving by an exception stops the server and removes its folder.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        app(prog_name="python -m benchmarks")
    except BenchmarkError as error:
        sys.exit(str(error))
