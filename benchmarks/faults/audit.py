"""Compares what the callers were told with what the server holds."""

import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from typing import Any

from benchmarks.errors import BenchmarkError
from benchmarks.faults.load import Load

_CODE = re.compile(r"ticket (T[0-9a-f]{13})")


@dataclass(frozen=True)
class Audit:
    acknowledged: int
    lost: int
    doubled: int
    unfound: int
    """Recalls that succeeded, and lacked an acknowledged memory that they named."""
    unfinished_jobs: int
    doctor: list[str]
    """What `fernery doctor` finds failing."""


def audit(load: Load, environment: dict[str, str]) -> Audit:
    held = Counter[str]()
    for memory in _memories(load):
        # The engine merges an equal text, and counts it.
        held[_CODE.findall(memory["text"])[0]] += memory["evidence_count"]
    promised = {*load.written, *(code for upload in load.uploads for code in upload.codes)}
    doctor = subprocess.run(
        [sys.executable, "-m", "fernery", "doctor"], env=environment, capture_output=True, text=True
    )
    failing = [line for line in doctor.stdout.splitlines() if line.startswith("failing")]
    return Audit(
        acknowledged=len(promised),
        lost=len(promised - held.keys()),
        doubled=sum(count > 1 for count in held.values()),
        unfound=len(load.unfound),
        unfinished_jobs=sum(
            job_of(load, each.job).get("status") != "done" for each in load.uploads
        ),
        doctor=failing or [doctor.stderr[-300:]] * bool(doctor.returncode),
    )


def job_of(load: Load, uid: str) -> dict[str, Any]:
    """Empty if the server does not answer."""
    return load.call("memory_job", json={"id": uid}) or {}


def _memories(load: Load) -> list[dict[str, Any]]:
    memories, arguments = [], {"status": "all", "limit": 1000}
    while page := load.call("memory_list", json=arguments):
        memories += [each for each in page["items"] if each["evidence"] == "direct"]
        if not page["next_cursor"]:
            return memories
        arguments["cursor"] = page["next_cursor"]
    raise BenchmarkError("The server would not list its memories.")
