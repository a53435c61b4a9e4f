"""`GET /healthz`: 200 once adds and recalls work."""

import threading

from django.conf import settings
from django.db import Error, connection, connections
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from gateway import rate_limit
from gateway.encoding import json_response
from memory import runtime

warm = threading.Event()


def warm_up() -> None:
    try:
        runtime.warm_up()
    finally:
        connections.close_all()
    warm.set()


@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    """Without Redis or the embedder, memories are still kept and found: that is `degraded`."""
    checks = {
        "database": "ok" if _database_answers() else "not answering",
        "redis": "ok" if rate_limit.counter(settings.REDIS_URL).answers() else "not answering",
        "embedder": (runtime.embedder_problem() or "ok") if warm.is_set() else "loading",
    }
    if checks["database"] != "ok":
        status = "down"
    elif checks["embedder"] == "loading":
        status = "starting"
    else:
        status = "ok" if set(checks.values()) == {"ok"} else "degraded"
    working = status in ("ok", "degraded")
    return json_response({"ok": working, "status": status, **checks}, 200 if working else 503)


def _database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return False
    return True
