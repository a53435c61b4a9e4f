"""Strikes with each fault in turn, and waits for the server to recover by itself."""

import time
from contextlib import suppress
from dataclasses import astuple, dataclass
from datetime import datetime
from functools import partial

import httpx2

from benchmarks import report
from benchmarks.errors import BenchmarkError
from benchmarks.faults.audit import Audit, audit, job_of
from benchmarks.faults.faults import FAULTS, Fault, until
from benchmarks.faults.load import HUNG, NO_CONNECTION, Load
from benchmarks.faults.stage import Stage, staged
from benchmarks.progress import say
from benchmarks.targets import Check, at_most

_CALM_SECONDS = 3
_STEADY_TOOLS = ("memory_add", "memory_recall")


@dataclass(frozen=True)
class Outcome:
    calls: int
    unavailable: int
    """Answered with 503."""
    cut: int
    wrong: int
    """Hung, or failed in any way that the fault does not excuse."""
    slowest_seconds: float
    """Of an add or a recall."""
    serving_seconds: float
    """From the fault's end until adds and recalls work, and `/healthz` says ok."""
    slowest_job_seconds: float


@dataclass(frozen=True)
class Faults:
    outcomes: dict[str, Outcome]
    skipped: list[str]
    audit: Audit


def measure_faults(names: list[str]) -> Faults:
    say("Starting a server, an embedder and a language model.")
    with staged() as stage, Load(stage.url, stage.create_key()) as load:
        skipped = [name for name in names if name == "disk" and not stage.has_own_disk]
        load.repeat(load.write, every=0.4, callers=2)
        load.repeat(load.read, every=0.4, callers=2)
        load.repeat(load.ingest, every=4)
        load.repeat(load.ask, every=2)
        faults = [FAULTS[name] for name in names if name not in skipped]
        try:
            outcomes = {fault.title: _withstand(fault, stage, load) for fault in faults}
            load.stop()
            until(lambda: _is_idle(load), "background work to end")
        except BenchmarkError as error:
            raise BenchmarkError(
                f"{error} The log ends:\n{stage.log.read_text()[-4000:]}"
            ) from None
        return Faults(outcomes, skipped, audit(load, stage.environment))


def _withstand(fault: Fault, stage: Stage, load: Load) -> Outcome:
    first_call, first_upload = len(load.calls), len(load.uploads)
    time.sleep(_CALM_SECONDS)
    say(fault.title)
    fault.strike(stage, load)
    ended = time.monotonic()
    until(lambda: _serves(load, since=ended), "service to return")
    serving, jobs = time.monotonic() - ended, []
    for upload in load.uploads[first_upload:]:
        until(partial(_has_ended, load, upload.job), "a job to end")
        job = job_of(load, upload.job)
        began, finished = (datetime.fromisoformat(job[at]) for at in ("created_at", "finished_at"))
        jobs.append((finished - began).total_seconds())
    calls = load.calls[first_call:]
    statuses = [call.status for call in calls]
    excused = {200, *fault.excuses}
    for call in calls:
        if call.status not in excused:
            say(f"{call.tool}: {'hung' if call.status == HUNG else call.status or 'no connection'}")
    return Outcome(
        calls=len(calls),
        unavailable=statuses.count(503),
        cut=statuses.count(NO_CONNECTION),
        wrong=sum(status not in excused for status in statuses),
        slowest_seconds=max(call.seconds for call in calls if call.tool in _STEADY_TOOLS),
        serving_seconds=serving,
        slowest_job_seconds=max(jobs, default=0.0),
    )


def _serves(load: Load, *, since: float) -> bool:
    served = {call.tool for call in load.calls[-200:] if call.began > since and call.status == 200}
    with suppress(httpx2.TransportError):
        return served >= set(_STEADY_TOOLS) and load.http.get("/healthz").json()["status"] == "ok"
    return False


def _has_ended(load: Load, job: str) -> bool:
    return bool(job_of(load, job).get("finished_at"))


def _is_idle(load: Load) -> bool:
    stats = load.call("memory_stats", json={"diagnostics": False})
    return bool(stats) and not stats["pending_jobs"]


def check_faults(faults: Faults) -> list[Check]:
    found, outcomes = faults.audit, faults.outcomes
    tried = [(fault, outcomes[fault.title]) for fault in FAULTS.values() if fault.title in outcomes]
    slow = sum(outcome.slowest_seconds > fault.call_seconds for fault, outcome in tried)
    late = sum(outcome.slowest_job_seconds > fault.job_seconds for fault, outcome in tried)
    return [
        at_most("Faults that were skipped", len(faults.skipped), 0),
        at_most("Faults under which a call took too long", slow, 0),
        at_most("Faults under which a job took too long", late, 0),
        at_most(f"Lost, of {found.acknowledged:,} acknowledged", found.lost, 0),
        at_most("Doubled", found.doubled, 0),
        at_most("Recalls that missed an acknowledged memory", found.unfound, 0),
        at_most("Jobs that did not succeed", found.unfinished_jobs, 0),
        at_most(
            "Calls that hung or failed wrongly", sum(o.wrong for o in faults.outcomes.values()), 0
        ),
        at_most("Failing checks of `fernery doctor`", len(found.doctor), 0),
    ]


def fault_tables(faults: Faults) -> str:
    heads = ["Fault", "calls", "503", "cut", "wrong", "slowest, s", "back in, s", "slowest job, s"]
    rows = [[title, *astuple(outcome)] for title, outcome in faults.outcomes.items()]
    skipped = [f"Skipped, since only root can make a small disk: {name}" for name in faults.skipped]
    tables = report.tables((heads, rows), report.verdicts(check_faults(faults)))
    return "\n".join([tables, *faults.audit.doctor, *skipped])
