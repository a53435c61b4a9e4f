"""An account's use over some days, as series."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any, NamedTuple

from django.db.models import Max, Sum
from django.utils import timezone

from accounts.models import ApiKey
from agents_app.models import Agent
from core.holdings import Exported, Records
from operations.models import DailySize, DailyUse
from operations.use.noting import NOBODY

FLOWS = ("calls", "failed", "written", "tokens")
LEVELS = ("memories", "storage")

Series = dict[int, list[int]]
"""For each key or agent, a number a day."""


class Names(NamedTuple):
    known: dict[int, str]
    gone: str

    def of(self, pk: int) -> str:
        return self.known.get(pk, self.gone)


def last_days(count: int) -> list[date]:
    today = timezone.now().date()
    return [today - timedelta(back) for back in reversed(range(count))]


def agent_names(user_id: int) -> Names:
    agents = dict(Agent.objects.filter(user=user_id).values_list("pk", "name"))
    return Names({NOBODY: "You", **agents}, "A deleted agent")


def key_names(user_id: int) -> Names:
    keys = {key.pk: str(key) for key in ApiKey.objects.filter(user=user_id)}
    return Names({NOBODY: "No key", **keys}, "A deleted key")


def flows(user_id: int, days: list[date], *, by: str) -> dict[str, Series]:
    """What was done each day. `by` is `key` or `agent`."""
    found = {name: _empty(days) for name in FLOWS}
    rows = DailyUse.objects.filter(user=user_id, day__range=(days[0], days[-1]))
    for day, who, *sums in rows.values_list("day", by).annotate(*(Sum(name) for name in FLOWS)):
        for name, amount in zip(FLOWS, sums, strict=True):
            found[name][who][(day - days[0]).days] = int(amount)
    return found


def levels(user_id: int, days: list[date]) -> dict[str, Series]:
    """What was held each day, by agent. A day with no measurement repeats the one before."""
    own = DailySize.objects.filter(user=user_id, day__lte=days[-1])
    since = own.filter(day__lte=days[0]).aggregate(last=Max("day", default=days[0]))["last"]
    measured = defaultdict(list)
    for row in own.filter(day__gte=since):
        measured[max(row.day, days[0])].append(row)
    found = {name: _empty(days) for name in LEVELS}
    latest: list[DailySize] = []
    for place, day in enumerate(days):
        latest = measured.get(day, latest)
        for row in latest:
            for name in LEVELS:
                found[name][row.agent][place] = getattr(row, name)
    return found


def _empty(days: list[date]) -> Series:
    return defaultdict(lambda: [0] * len(days))


def export_use(user_id: int) -> Iterator[Exported]:
    agents, keys = agent_names(user_id), key_names(user_id)

    def named(row: Any) -> dict[str, Any]:
        key = {"key": keys.of(row["key"])} if "key" in row else {}
        return row | {"agent": agents.of(row["agent"])} | key

    used = DailyUse.objects.filter(user=user_id).order_by("day", "pk")
    yield Records("daily-use", map(named, used.values("day", "agent", "key", *FLOWS)))
    held = DailySize.objects.filter(user=user_id).order_by("day", "pk")
    yield Records("daily-size", map(named, held.values("day", "agent", *LEVELS)))
