"""One completion: scrubbed, paid for, and cleaned of what models wrap their answers in."""

from collections.abc import Mapping, Sequence
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from core.llm import budget, replies, transport
from core.llm.errors import ModelDown, ModelSlow
from fernery.secrets import MIN_TOKEN_CHARS, redact

Message = Mapping[str, str]
"""A `role` and its `content`."""

# For reserving, and for servers that report no usage. Meant to err high.
BYTES_PER_TOKEN = 3
_TOKENS_PER_MESSAGE = 4


def is_configured() -> bool:
    return bool(settings.LLM_URL and settings.LLM_MODEL)


def is_remote() -> bool:
    """Whether prompts leave this machine. A proxy on loopback cannot be told from a local model."""
    if not is_configured():
        return False
    host = (urlsplit(settings.LLM_URL).hostname or "").rstrip(".")
    try:
        address = ip_address(host)
    except ValueError:
        return host != "localhost" and not host.endswith(".localhost")
    return not (address.is_loopback or address.is_unspecified)


def require_model() -> None:
    if not is_configured():
        raise ModelDown("No language model is set up. Set FERNERY_LLM_URL and FERNERY_LLM_MODEL.")


def complete(
    *, space_id: int, purpose: str, messages: Sequence[Message], max_tokens: int, json: bool = False
) -> str:
    """The model's answer; empty if it declined, or was cut off at `max_tokens`.

    A reasoning model's thinking counts towards `max_tokens`, so leave room for it. With `json`,
    the answer is the JSON object in the reply, or the whole reply if it holds none.
    Raises `ModelDown` or `BudgetSpent`. Call it outside any transaction: one would keep the
    account locked while the model works.
    """
    require_model()
    prompt = [{**message, "content": scrub(message["content"])} for message in messages]
    request: dict[str, Any] = {"messages": prompt, "max_tokens": max_tokens}
    if json:
        request["response_format"] = {"type": "json_object"}
        # OpenAI refuses that format unless the prompt asks for it too.
        if not any("json" in message["content"].lower() for message in prompt):
            prompt[-1]["content"] += "\n\nAnswer with one JSON object."
    prompt_tokens = sum(estimate(message["content"]) for message in prompt)

    with budget.reserve(space_id, purpose, prompt_tokens + max_tokens) as bill:
        try:
            completion = transport.ask(request)
        except ModelSlow:
            bill.tokens = prompt_tokens + max_tokens
            raise
        bill.tokens = completion.tokens or prompt_tokens + estimate(completion.text)
    if completion.is_cut_off:
        return ""
    answer = replies.answer_in(completion.text)
    return replies.json_in(answer) if json else answer


def scrub(text: str) -> str:
    # Local servers take any word as their key, and that word is no secret.
    if len(settings.LLM_KEY) >= MIN_TOKEN_CHARS:
        text = text.replace(settings.LLM_KEY, "[redacted:secret]")
    return redact(replies.storable(text))[0]


def estimate(text: str) -> int:
    return len(text.encode()) // BYTES_PER_TOKEN + _TOKENS_PER_MESSAGE
