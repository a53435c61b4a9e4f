"""The little that is kept of a reported span. Whatever could hold a prompt is left behind."""

from dataclasses import dataclass
from datetime import datetime

from core import limits
from core.arguments import storable
from fernery.secrets import redact

INVOKE = "invoke_agent"
_LONGEST_READ = 1_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Span:
    trace_id: str
    span_id: str
    parent_id: str = ""
    action: str
    agent: str = ""
    """The agent that it names: the one invoked, or else the one acting."""
    invokes: bool = False
    service: str = ""
    failed: bool = False
    at: datetime | None = None
    ms: float | None = None


def label(text: str) -> str:
    """`text` if it reads as a name, less any query string or secret; nothing for a sentence."""
    words = storable(text[:_LONGEST_READ]).split()
    name = " ".join(words).partition("?")[0].strip()
    if len(words) > limits.SPAN_LABEL_WORDS or len(name) > limits.SPAN_LABEL_CHARS:
        return ""
    return redact(name)[0] if name.isprintable() else ""
