"""What the commands share: their options, and how they print."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from benchmarks import report
from benchmarks.datasets import Suite, load_suites
from benchmarks.errors import BenchmarkError
from benchmarks.server import Server, existing_server

Folder = Annotated[
    Path,
    typer.Argument(
        exists=True, file_okay=False, help="Holds locomo*.json, beam/*/ and xquad/xquad.*.json."
    ),
]
Systems = Annotated[
    str, typer.Option(help="Comma-separated. mem0-plain is mem0 without its keyword search.")
]
Url = Annotated[
    str | None,
    typer.Option(help="Use this running server. The accounts made on it are left behind."),
]
DataDir = Annotated[
    Path | None,
    typer.Option(
        exists=True, file_okay=False, help="The data folder of the server at --url, to make keys."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]


def server_at(url: str | None, data_dir: Path | None) -> Server | None:
    if data_dir and not url:
        raise BenchmarkError("--data-dir belongs with --url; without it the data is temporary.")
    return existing_server(url, data_dir) if url else None


def conversations(folder: Path, suites: str | None) -> list[Suite]:
    found = {suite.name: suite for suite in load_suites(folder) if suite.is_conversation}
    if not found:
        raise BenchmarkError(f"{folder} holds no locomo*.json or beam/*/chat.json.")
    return [found[name] for name in choose("--suites", suites, list(found))]


def choose(option: str, given: str | None, known: Sequence[str]) -> list[str]:
    names = known if given is None else [name.strip() for name in given.split(",")]
    if unknown := [name for name in names if name not in known]:
        raise BenchmarkError(f"{option} takes {', '.join(known)}; not {unknown[0]!r}.")
    return list(dict.fromkeys(names))


def sizes_in(given: str) -> list[int]:
    parts = given.split(",")
    if not all(part.strip().isdecimal() and int(part) for part in parts):
        raise BenchmarkError(f"--sizes takes positive numbers such as 600,6000; not {given!r}.")
    return [int(part) for part in parts]


def show(tables: str, data: dict[str, Any], systems: dict[str, str], as_json: bool) -> None:
    if as_json:
        whole = {"hardware": report.hardware(), "systems": systems} | data
        print(json.dumps(whole, default=asdict, indent=2))
    else:
        notes = systems | {"hardware": report.hardware()}
        print(tables, "", *(f"- {name}: {text}" for name, text in notes.items()), sep="\n")
