"""The time of each hook beside a bare Python's, and with a server that is down or silent."""

import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import report
from benchmarks.companion.outputs import DJANGO, pytest_outputs, run
from benchmarks.server import HOST, Server
from benchmarks.targets import Check, at_most
from fernery import Client
from fernery.companion.repository import find

_HOOK = [sys.executable, "-P", "-m", "fernery", "hook"]
_BARE = [sys.executable, "-c", "pass"]
_PROMPT = "Fix the failing order tests"


@dataclass
class HookResult:
    bare_ms: float
    median_ms: dict[str, float]
    """By hook. The server's own time is in them."""
    overall_ms: float
    slowest_ms: dict[str, float]
    """By what is wrong with the server."""


def measure_hooks(server: Server, rounds: int) -> HookResult:
    key = server.create_key()
    with tempfile.TemporaryDirectory() as folder, Client(server.url, key) as client:
        (root := Path(folder, "shop")).mkdir()
        run("git", "git init -q", root)
        events = _turn(root)
        notes = [{"text": f"Order rule {n}: totals are split {n} ways."} for n in range(200)]
        collection = find(root).collection
        client.call("memory_add_many", items=[each | {"collection": collection} for each in notes])

        def timed(command: list[str], said: dict[str, Any], url: str, home: str) -> float:
            given = {
                "FERNERY_URL": url,
                "FERNERY_API_KEY": key,
                "FERNERY_CONFIG_DIR": f"{folder}/{home}",
            }
            # As when it is installed, its modules are compiled once.
            given |= {"PYTHONDONTWRITEBYTECODE": "", "FERNERY_PROFILE": ""}
            data = json.dumps({"cwd": str(root), "transcript_path": ""} | said).encode()
            started = time.perf_counter()
            subprocess.run(
                command, input=data, env=os.environ | given, capture_output=True, check=True
            )
            return (time.perf_counter() - started) * 1000

        times, bare = defaultdict(list), []
        for number in range(rounds):
            for name, said in events.items():
                times[name].append(
                    timed(_HOOK, said | {"session_id": str(number)}, server.url, "up")
                )
                bare.append(timed(_BARE, {}, server.url, "up"))
        slowest = {}
        with socket.socket() as holder:
            holder.bind((HOST, 0))
            url = f"http://{HOST}:{holder.getsockname()[1]}"
            for fault in ("down", "silent"):
                turn = (each | {"session_id": fault} for each in events.values())
                slowest[fault] = max(timed(_HOOK, said, url, fault) for said in turn)
                holder.listen()
        time.sleep(5)  # For the workers to leave.
    medians = {name: statistics.median(each) for name, each in times.items()}
    overall = statistics.median(ms for each in times.values() for ms in each)
    return HookResult(statistics.median(bare), medians, overall, slowest)


def _turn(root: Path) -> dict[str, dict[str, Any]]:
    def after(tool: str, given: dict[str, str], response: dict[str, Any]) -> dict[str, Any]:
        return {
            "hook_event_name": "PostToolUse",
            "tool_name": tool,
            "tool_input": given,
            "tool_response": response,
        }

    failing, shop, tests = (
        next(pytest_outputs(root)).text,
        str(root / "shop.py"),
        {"command": "pytest"},
    )
    source = (DJANGO / "db/models/query.py").read_text()
    read = {"type": "text", "file": {"content": source, "numLines": source.count("\n")}}
    return {
        "Start": {"hook_event_name": "SessionStart", "source": "startup"},
        "Prompt": {"hook_event_name": "UserPromptSubmit", "prompt": _PROMPT},
        "Before a command": {
            "hook_event_name": "PreToolUse",
            "tool_name": "Bash",
            "tool_input": tests,
        },
        "Long failing tests": after("Bash", tests, {"stdout": failing, "exit_code": 1}),
        "A large read": after("Read", {"file_path": shop}, read),
        "An edit": after("Edit", {"file_path": shop, "new_string": "json.loads"}, {}),
        "Short output": after("Bash", tests, {"stdout": "120 passed"}),
        "Stop": {"hook_event_name": "Stop"},
    }


def check_hooks(result: HookResult) -> list[Check]:
    return [
        at_most("The median hook over a bare Python", result.overall_ms / result.bare_ms, 5),
        at_most("The slowest hook without a server, ms", max(result.slowest_ms.values()), 1000),
    ]


def hooks_table(result: HookResult) -> str:
    times = {"Bare Python": result.bare_ms} | result.median_ms | {"All hooks": result.overall_ms}
    times |= {f"The slowest, with the server {name}": ms for name, ms in result.slowest_ms.items()}
    return report.table(["Hook", "ms"], [[name, round(ms)] for name, ms in times.items()])
