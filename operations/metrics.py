"""`GET /metrics`. The sums are kept in Redis, so any web process answers for all processes."""

import hmac
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate

import redis
from django.conf import settings
from django.db import Error as DatabaseError
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from prometheus_client import CollectorRegistry
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import Collector

from accounts.models import User
from core.errors import NotFound, Unauthenticated
from fernery import __version__
from gateway.encoding import json_response
from memory.models import Collection
from operations import counting, pulse, queues

Sums = dict[tuple[str, ...], float]


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return _refusal(NotFound("Metrics are off. Set FERNERY_METRICS_TOKEN to serve them."))
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    matches = hmac.compare_digest(given.strip().encode(), settings.METRICS_TOKEN.encode())
    if scheme.lower() != "bearer" or not matches:
        refusal = _refusal(Unauthenticated("Send FERNERY_METRICS_TOKEN as a bearer token."))
        refusal["WWW-Authenticate"] = 'Bearer realm="Fernery metrics"'
        return refusal
    registry = CollectorRegistry()
    registry.register(_Installation())
    encode, media_type = choose_encoder(request.headers.get("Accept", ""))
    return HttpResponse(encode(registry), media_type, headers={"Cache-Control": "no-store"})


def _refusal(error: NotFound | Unauthenticated) -> HttpResponse:
    """Not `error_response`, whose challenge sends a client off to sign in."""
    body = {"ok": False, "error": {"code": error.code, "message": error.message}}
    return json_response(body, error.status)


class _Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        """A service that is down loses its metrics, and `fernery_up` says which it is."""
        up = GaugeMetricFamily("fernery_up", "Whether a service answers.", labels=["service"])
        for service, read in [("redis", _from_redis), ("database", _from_database)]:
            try:
                found = list(read())
            except (redis.RedisError, DatabaseError):
                found = []
            up.add_metric([service], bool(found))
            yield from found
        yield up
        build = GaugeMetricFamily("fernery_build_info", "The release.", labels=["version"])
        build.add_metric([__version__], 1)
        yield build


def _from_redis() -> Iterator[Metric]:
    pulse.flush()
    by_name: defaultdict[str, Sums] = defaultdict(dict)
    for (name, *labels), amount in sorted(counting.tally.read().items()):
        by_name[name][tuple(labels)] = amount
    for name, (about, names) in counting.COUNTERS.items():
        counter = CounterMetricFamily(f"fernery_{name}", about, labels=names)
        for values, amount in by_name[name].items():
            counter.add_metric(values, amount)
        yield counter
    for name, (about, names) in counting.HISTOGRAMS.items():
        yield _histogram(
            HistogramMetricFamily(f"fernery_{name}", about, labels=names), by_name[name]
        )
    alive = Counter(process.role for process in pulse.living())
    processes = GaugeMetricFamily("fernery_processes", "Those heard from lately.", labels=["role"])
    for role in pulse.ROLES:
        processes.add_metric([role], alive[role])
    yield processes


def _histogram(family: HistogramMetricFamily, sums: Sums) -> Metric:
    bounds = [*(str(float(bound)) for bound in counting.BUCKETS), "+Inf"]
    for label in dict.fromkeys(label for label, _ in sums):
        counts = accumulate(sums.get((label, str(place)), 0) for place in range(len(bounds)))
        buckets = list(zip(bounds, counts, strict=True))
        family.add_metric([label], buckets, sums.get((label, counting.SUM), 0))
    return family


def _from_database() -> Iterator[Metric]:
    found = queues.queues()
    for measure, about in [
        ("waiting", "Work that no worker holds."),
        ("running", "Work that a worker holds."),
        ("retrying", "Waiting work whose last turn broke off."),
        ("lag_seconds", "How long the most overdue work has waited."),
    ]:
        gauge = GaugeMetricFamily(f"fernery_queue_{measure}", about, labels=["queue", "kind"])
        for queue in found:
            gauge.add_metric([queue.name, queue.kind], getattr(queue, measure))
        yield gauge
    stored = Collection.objects.aggregate(count=Sum("memory_count", default=0))["count"]
    for name, about, value in [
        ("memories", "Stored memories of any status.", stored),
        ("memories_unorganised", "Not yet in the tree and graph.", queues.unorganised_memories()),
        ("accounts", "Active accounts.", User.objects.filter(is_active=True).count()),
    ]:
        yield GaugeMetricFamily(f"fernery_{name}", about, value)
