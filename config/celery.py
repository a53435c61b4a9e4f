"""The Celery app. Pending work is a row in Postgres; a message only wakes a worker sooner."""

import os
import sys
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlencode, urlsplit

from celery import Celery, signals
from django.conf import settings

PERIODS_SECONDS = {
    "accounts.privacy.tasks.erase_accounts": 60,
    "memory.tasks.sweep": 15,
    "operations.tasks.record_use": 60,
    "webhooks.tasks.deliver": 15,
    "core.tasks.housekeeping": 3600,
}
QUEUES = {"worker": "jobs", "upkeep": "upkeep"}
"""By the role that serves each. They are apart, so that a long import keeps no webhook waiting."""
REDIS_PATIENCE_SECONDS = 1


def broker_url(redis_url: str) -> str:
    """Respell one of redis-py's URLs for Kombu."""
    parts = urlsplit(redis_url)
    query = dict(parse_qsl(parts.query))
    if parts.scheme == "unix":
        number = urlencode({"virtual_host": query.get("db", "0")})
        return f"redis+socket://{parts.netloc}{parts.path}?{number}"
    number = query.get("db") or parts.path.strip("/") or "0"
    tls = {name: value for name, value in query.items() if name.startswith("ssl_")}
    if parts.scheme == "rediss":
        # Unlike redis-py, Kombu checks no certificate unless it is told to.
        tls.setdefault("ssl_cert_reqs", "required")
    return f"{parts.scheme}://{parts.netloc}/{number}?{urlencode(tls)}".rstrip("?")


os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
_path = sys.path.copy()
app = Celery("fernery")
# Celery puts the working directory first, where a user's own `core/` would hide ours.
sys.path[:] = _path

if settings.BILLING:
    PERIODS_SECONDS["billing.tasks.reconcile"] = 60

app.conf.update(
    broker_url=broker_url(settings.REDIS_URL),
    broker_transport_options={
        "global_keyprefix": "fernery:",
        "socket_connect_timeout": REDIS_PATIENCE_SECONDS,
        "socket_timeout": 5 * REDIS_PATIENCE_SECONDS,
        # A publisher tries once: the sweep finds whatever it could not announce.
        "max_retries": 0,
    },
    task_default_queue=QUEUES["upkeep"],
    task_routes={"memory.tasks.run_jobs": {"queue": QUEUES["worker"]}},
    task_publish_retry=False,
    broker_connection_timeout=REDIS_PATIENCE_SECONDS,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=True,
    beat_schedule={
        task: {
            "task": task,
            "schedule": seconds,
            "options": {"expires": seconds},
            # Due at once, or a server that is restarted often would never get to it.
            "last_run_at": datetime.fromtimestamp(0, UTC),
        }
        for task, seconds in PERIODS_SECONDS.items()
    },
)
app.autodiscover_tasks()
# The "current" app is per thread; web requests run in threads that only see the default.
app.set_default()


@signals.setup_logging.connect
def _keep_django_logging(**_: object) -> None:
    """Celery leaves logging alone when this signal has a receiver."""
