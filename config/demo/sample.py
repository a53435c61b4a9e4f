"""What the areas share: the data files, the label, the calendar and waiting."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import yaml

from core import limits
from fernery import Client, Result

DATA = Path(__file__).parent / "data"
TAG = "invented"


class Unfinished(Exception):
    """A job failed, or is taking too long."""


def read(name: str) -> Any:
    return yaml.safe_load((DATA / f"{name}.yaml").read_text(encoding="utf-8"))


def item(text: str, *, days_ago: int, subject: str | None = None, **fields: Any) -> dict[str, Any]:
    """The arguments that add one memory."""
    return {
        "text": text,
        "at": ago(days_ago),
        "tags": [TAG, subject] if subject else [TAG],
    } | fields


def ago(days: int) -> datetime:
    morning = datetime.now(UTC).replace(hour=9, minute=0, second=0, microsecond=0)
    return morning - timedelta(days=days)


def finish(client: Client, started: Result) -> None:
    """Wait for the job that a tool started."""
    job = client.call("memory_job", id=started.data["job_id"], wait=limits.WAIT_SECONDS)
    if job.data["status"] != "done":
        raise Unfinished(job.text)
