"""What is counted for Prometheus. Every label comes from a closed set, never from a caller."""

from bisect import bisect_left

from core import registry
from core.caller import Caller
from core.errors import FerneryError, NotFound
from operations.tally import Tally

BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)
"""Upper bounds, in seconds."""

COUNTERS = {
    "http_requests": ("Requests answered.", ["door", "method", "status"]),
    "tool_calls": ("Tool calls, by error code or `ok`.", ["tool", "door", "outcome"]),
    "tasks": ("Celery tasks that ended.", ["task", "outcome"]),
    "llm_tokens": ("Language-model tokens used.", ["purpose"]),
}
HISTOGRAMS = {
    "http_request_duration_seconds": ("Time until a reply began.", ["door"]),
    "tool_duration_seconds": ("Time that a tool call took.", ["tool"]),
}
SUM = "sum"

_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})

tally = Tally("metrics")


def count_request(door: str, method: str, status: int, seconds: float) -> None:
    tally.add("http_requests", door, method_label(method), status)
    _observe("http_request_duration_seconds", door, seconds)


def method_label(method: str) -> str:
    return method if method in _METHODS else "other"


def count_tool_call(caller: Caller, name: str, ms: float, error: FerneryError | None) -> None:
    try:
        tool = registry.get_tool(name).name
    except NotFound:
        tool = "unknown"
    tally.add("tool_calls", tool, caller.door, error.code if error else "ok")
    _observe("tool_duration_seconds", tool, ms / 1000)


def count_tokens(space_id: int, purpose: str, tokens: int) -> None:
    tally.add("llm_tokens", purpose, amount=tokens)


def _observe(name: str, label: str, seconds: float) -> None:
    tally.add(name, label, bisect_left(BUCKETS, seconds))
    tally.add(name, label, SUM, amount=seconds)
