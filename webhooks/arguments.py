"""What makes or changes a webhook, checked alike at every door."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, StringConstraints

from accounts.services.keys import Future
from core import limits
from core.arguments import Arguments, Name
from core.errors import FerneryError
from core.events import EVENTS
from core.fetching.fetcher import check_url


def _reachable(url: str) -> str:
    try:
        check_url(url)
    except FerneryError as refusal:
        raise ValueError(refusal.message.removesuffix(".")) from None
    if "@" in urlsplit(url).netloc:
        raise ValueError("must hold no user name or password; check the signature instead")
    return url


def _known(events: list[str]) -> list[str]:
    if unknown := [each for each in events if each not in EVENTS]:
        raise ValueError(f"{unknown[0][:60]!r} is none of {', '.join(EVENTS)}")
    return [each for each in EVENTS if each in events]


Url = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.WEBHOOK_URL_CHARS),
    AfterValidator(_reachable),
]
Events = Annotated[list[str], AfterValidator(_known)]


class NewWebhook(Arguments):
    url: Url
    events: Events = Field([], description=f"Any of {', '.join(EVENTS)}. If empty, all.")
    collection: Name | None = Field(None, description="The only one whose events it is sent.")
    expires_at: Future | None = None


class WebhookChanges(Arguments):
    url: Url | None = None
    events: Events | None = None
    active: bool | None = Field(None, description="False pauses it. True starts it again.")
