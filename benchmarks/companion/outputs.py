"""Real programs, run on small projects whose faults are known by construction."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import django

DJANGO = Path(django.__file__).parent
CASES, EVERY = 120, 17
"""Each project has this many tests or functions, and every 17th is broken."""
_BROKEN = range(5, CASES, EVERY)
_GIT = "git -c user.name=Benchmark -c user.email=benchmark@example.com"


class Output(NamedTuple):
    program: str
    command: str
    text: str
    needed: list[str]
    """Failing tests' names and errors' places."""


def run(program: str, command: str, folder: Path, needed: str = "(?!)") -> Output:
    """Whatever matches `needed` in the whole output must be in the shortened one."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    quiet = {"PATH": path, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
    ran = subprocess.run(
        f"{command} 2>&1", shell=True, cwd=folder, env=os.environ | quiet, stdout=subprocess.PIPE
    )
    text = ran.stdout.decode(errors="replace")
    return Output(program, command, text, sorted(set(re.findall(needed, text))))


def _write(path: Path, lines: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")


def _name(number: int) -> str:
    return f"{'broken' if number in _BROKEN else 'sound'}_order_{number:03}"


def pytest_outputs(folder: Path) -> Iterator[Output]:
    shop = ["import json", "def total(text):", "    order = json.loads(text)"]
    _write(folder / "shop.py", [*shop, "    return sum(order['prices']) / order['people']"])
    faults = [
        "'{\"prices\": [1]'",
        '\'{"prices": [1], "people": 0}\'',
        '\'{"prices": [9], "people": 1}\'',
    ]
    lines = ["from shop import total"]
    for n in range(CASES):
        order = faults[n % 3] if n in _BROKEN else '\'{"prices": [1, 3], "people": 2}\''
        lines += [f"def test_{_name(n)}():", f"    order = {order}", "    assert total(order) == 2"]
    _write(folder / "test_shop.py", lines)
    needed = r"test_broken_\w+|\b(?:test_)?shop\.py:\d+"
    for options in ("", " -v", " -q --tb=short"):
        yield run("pytest", f"pytest{options}", folder, needed)


def cargo_outputs(folder: Path) -> Iterator[Output]:
    _write(
        folder / "Cargo.toml",
        ["[package]", 'name = "shop"', 'version = "0.1.0"', 'edition = "2021"'],
    )
    tests = [
        f"#[test]\nfn {_name(n)}() {{ assert_eq!({n} + {int(n in _BROKEN)}, {n}); }}"
        for n in range(CASES)
    ]
    _write(folder / "src/lib.rs", tests)
    yield run("cargo", "cargo test --offline", folder, r"broken_\w+|src/lib.rs:\d+:\d+")
    bodies = {True: 'let price: u32 = "free"; price', False: "let unused = 1; 2"}
    functions = [
        f"pub fn {_name(n)}() -> u32 {{\n    {bodies[n in _BROKEN]}\n}}" for n in range(CASES)
    ]
    _write(folder / "src/lib.rs", functions)
    yield run("cargo", "cargo build --offline", folder, r"error.*\n *--> (\S+)")


def npm_outputs(folder: Path) -> Iterator[Output]:
    _write(folder / "package.json", ['{"type": "module", "scripts": {"test": "node --test"}}'])
    head = ['import test from "node:test";', 'import assert from "node:assert";']
    tests = [
        f'test("{_name(n)}", () => assert.equal({n + (n in _BROKEN)}, {n}));' for n in range(CASES)
    ]
    _write(folder / "shop.test.js", [*head, *tests])
    yield run("npm", "npm test", folder, r"broken_\w+|shop.test.js:\d+:\d+")
    yield run(
        "npm", "npm install --no-audit --no-fund --ignore-scripts --loglevel http express", folder
    )
    yield run("npm", "npm ls --all", folder)


def tsc_outputs(folder: Path) -> Iterator[Output]:
    _write(folder / "package.json", ["{}"])
    run("tsc", "npm install --no-audit --no-fund typescript", folder)
    _write(folder / "tsconfig.json", ['{"compilerOptions": {"strict": true, "noEmit": true}}'])
    _write(
        folder / "order.ts", ["export interface Order { id: number; lines: { price: number }[] }"]
    )
    for part in range(4):
        prices = {n: '"free"' if n in _BROKEN else n for n in range(CASES)}
        orders = [
            f"export const {_name(n)}: Order = {{ id: 1, lines: [{{ price: {p} }}] }};"
            for n, p in prices.items()
        ]
        _write(folder / f"part{part}.ts", ['import type { Order } from "./order";', *orders])
    yield run("tsc", "npx tsc --pretty false", folder, r"part\d\.ts\(\d+,\d+\)")
    yield run("tsc", "npx tsc --pretty", folder, r"part\d\.ts")


def git_outputs(folder: Path) -> Iterator[Output]:
    """A history that adds Django's modules one by one, and then a rename across them."""
    run("git", "git init -q", folder)
    for source in sorted((DJANGO / "db").rglob("*.py"))[:80]:
        name = source.relative_to(DJANGO)
        _write(folder / name, source.read_text().splitlines())
        run("git", f"git add -A && {_GIT} commit -qm 'Add {name}'", folder)
    for file in folder.rglob("*.py"):
        file.write_text(file.read_text().replace("cursor", "pointer"))
    for command in ("git log", "git log --stat -30", "git diff", "git status"):
        yield run("git", command, folder)


def grep_outputs(folder: Path) -> Iterator[Output]:
    for sought in (
        "-rn get_queryset",
        "-rn -C2 'def clean'",
        "-rl ValidationError",
        "-rn 'import re$'",
    ):
        yield run("grep", f"grep {sought} --include=*.py .", DJANGO)


MAKERS: dict[str, Callable[[Path], Iterator[Output]]] = {
    "pytest": pytest_outputs,
    "cargo": cargo_outputs,
    "npm": npm_outputs,
    "tsc": tsc_outputs,
    "git": git_outputs,
    "grep": grep_outputs,
}


def can_run(program: str) -> bool:
    return program == "pytest" or bool(shutil.which("npm" if program == "tsc" else program))
