"""Reading a completion, whichever server and model wrote it."""

import json
import re
from itertools import islice
from typing import Any, NamedTuple

CUT_OFF = ("length", "content_filter")
_MOST_TOKENS = 100_000_000
_JSON_STARTS_TRIED = 20

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_TAGS = ("think", "thinking", "thought", "reasoning")
_TAG = f"(?:{'|'.join(_TAGS)})"
# Some chat templates open the tag themselves, so a reply may only close it.
_THINKING = re.compile(rf"\A(?:.*?</{_TAG}>|\s*<{_TAG}>.*)", re.DOTALL | re.IGNORECASE)
_FENCED = re.compile(r"```[\w+-]*[ \t]*\r?\n((?:(?!```).)*)```", re.DOTALL)


class Completion(NamedTuple):
    text: str
    tokens: int | None
    """None if the server did not say."""
    is_cut_off: bool


def read_completion(content: bytes) -> Completion | None:
    try:
        reply = json.loads(content)
        choice = reply["choices"][0]
        is_cut_off = choice.get("finish_reason") in CUT_OFF
        return Completion(text_of(choice["message"]), tokens_in(reply.get("usage")), is_cut_off)
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        return None


def text_of(message: Any) -> str:
    text = message.get("content") or ""
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    return storable(text)


def storable(text: str) -> str:
    return _UNSTORABLE.sub("", text)


def without_reasoning(text: str) -> str:
    return _THINKING.sub("", text).strip()


def answer_so_far(text: str) -> str:
    """What can be shown of an unfinished text: nothing, while it may yet open with reasoning."""
    start = text.lstrip().lower()
    return "" if any(f"<{tag}>".startswith(start) for tag in _TAGS) else without_reasoning(text)


def answer_in(text: str) -> str:
    """The text without the reasoning before it, or a code fence around all of it."""
    answer = without_reasoning(text)
    fenced = _FENCED.fullmatch(answer)
    return fenced[1].strip() if fenced else answer


def json_in(text: str) -> str:
    """The first JSON object in the text; failing that, the text."""
    for brace in islice(re.finditer(r"\{", text), _JSON_STARTS_TRIED):
        try:
            _, end = json.JSONDecoder().raw_decode(text, brace.start())
        except (RecursionError, ValueError):
            continue
        return text[brace.start() : end]
    return text


def tokens_in(usage: Any) -> int | None:
    def count(name: str) -> int:
        value = usage.get(name) if isinstance(usage, dict) else None
        return value if isinstance(value, int) and 0 < value <= _MOST_TOKENS else 0

    return count("total_tokens") or count("prompt_tokens") + count("completion_tokens") or None
