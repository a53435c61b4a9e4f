"""Makes Celery's processes report as the web process does."""

from typing import Any

from celery import Task, signals
from django.conf import settings

from operations import counting, rates
from operations.pulse import Pulse

_pulses: list[Pulse] = []


def connect() -> None:
    signals.worker_process_init.connect(_start_in_worker)
    signals.worker_process_shutdown.connect(_stop)
    signals.beat_init.connect(_start_in_beat)
    signals.task_postrun.connect(_count)


def _start_in_worker(**_: Any) -> None:
    _pulses.append(Pulse(settings.ROLE or "worker").start())


def _start_in_beat(**_: Any) -> None:
    _pulses.append(Pulse("beat").start())


def _stop(**_: Any) -> None:
    while _pulses:
        _pulses.pop().stop()


def _count(*, task: Task, state: str | None = None, **_: Any) -> None:
    failed = state == "FAILURE"
    counting.tally.add("tasks", task.name, "failed" if failed else "ok")
    # Celery logs a failure as an error, and it is counted there.
    if not failed:
        rates.count(failed=False)
