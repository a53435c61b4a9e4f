"""What `/privacy` says. Every line comes from a setting, so it cannot drift from what is done."""

from collections.abc import Iterator
from ipaddress import ip_address
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from django.conf import settings

from memory.jobs.expiry import JOBS_KEPT, RESULTS_KEPT
from memory.rendering import counted

_OWN_NETWORK = "A server on the operator's own network"
_LOCAL_NAMES = (".localhost", ".local", ".internal", ".lan", ".home.arpa", ".svc")
_MAILERS = {"resend": "Resend", "postmark": "Postmark"}
_ALERTED = {"slack": "Slack", "discord": "Discord", "ntfy": "ntfy"}


class Recipient(NamedTuple):
    purpose: str
    who: str
    receives: str


def facts() -> dict[str, Any]:
    contact = settings.OPERATOR_CONTACT
    return {
        "operator": settings.OPERATOR_NAME,
        "contact": contact,
        "contact_link": _link(contact),
        "recipients": list(_recipients()),
        "periods": _periods(),
        "in_bucket": bool(_bucket()),
        "encrypts_files": bool(settings.FILE_KEYS),
        "over_tls": settings.PUBLIC_URL.startswith("https://"),
        "backups_kept": settings.BACKUPS_KEPT if settings.BACKUP_BEFORE_MIGRATING else 0,
    }


def _recipients() -> Iterator[Recipient]:
    if settings.LLM_URL:
        yield Recipient(
            "Language model",
            _host(settings.LLM_URL),
            "Your chat messages, and the memories and documents that it is asked to answer from, "
            "summarise or compare, in background work too.",
        )
    if settings.EMBEDDER.startswith("openai:"):
        who = _host(settings.EMBEDDER_URL)
        yield Recipient("Embedding model", who, "The text of every memory and every search.")
    if settings.RERANKER.startswith("server:"):
        receives = "A search that asks for reranking, and the memories found for it."
        yield Recipient("Reranker", _host(settings.RERANKER_URL), receives)
    if settings.SEARXNG_URL:
        receives = "The words of a web search that you ask for. It passes them to search engines."
        yield Recipient("Web search", _host(settings.SEARXNG_URL), receives)
    if bucket := _bucket():
        who = _host(bucket["endpoint_url"]) if "endpoint_url" in bucket else "Amazon S3"
        how = "encrypted with a key that it does not have" if settings.FILE_KEYS else "as they are"
        yield Recipient("File storage", who, f"Attachments, uploads and exports, {how}.")
    if settings.SENDS_MAIL:
        named = (name for word, name in _MAILERS.items() if word in settings.EMAIL_BACKEND)
        who = next(named, None) or _host(f"//{settings.EMAIL_HOST}")
        yield Recipient("Mail", who, "Your address, and the messages sent to it.")
    if settings.BILLING:
        receives = "If you subscribe: your address and payment details. No card reaches Fernery."
        yield Recipient("Payments", "Stripe", receives)
    for provider in settings.SOCIALACCOUNT_PROVIDERS.values():
        receives = "That you sign in here, if you choose it. It tells this server who you are."
        yield Recipient("Sign-in", provider["APP"]["name"], receives)
    if settings.ALERT_URL:
        receives = "Counts and kinds of the server's errors. No memory text."
        yield Recipient("Alerts", _ALERTED[settings.ALERT_FORMAT], receives)


def _periods() -> list[tuple[str, str]]:
    until_deleted = "Until you delete them"
    return [
        ("Memories and their files", f"{until_deleted}, or your own retention settings do"),
        ("Conversations", _days(settings.CHAT_DAYS, until_deleted, " after their last message")),
        ("Your audit log, and keys that have ended", _days(settings.AUDIT_DAYS)),
        ("The record of your agents' calls", _days(settings.WIRE_DAYS)),
        ("The log of your webhooks' deliveries", _days(settings.WEBHOOK_DAYS)),
        ("Your coding companion's feed", _days(settings.COMPANION_DAYS)),
        ("Daily counts of your use", _days(settings.USE_DAYS)),
        ("An organisation's activity", _days(settings.ACTIVITY_DAYS, "As long as it exists")),
        ("Finished jobs, and the uploads of failed ones", _days(JOBS_KEPT.days)),
        ("Exports", _days(RESULTS_KEPT.days)),
    ]


def _days(days: int, otherwise: str = "As long as your account", since: str = "") -> str:
    return counted(days, "day", "days") + since if days else otherwise


def _bucket() -> dict[str, Any]:
    options: Any = settings.STORAGES["default"].get("OPTIONS", {})
    return options if "bucket_name" in options else {}


def _host(url: str) -> str:
    """Never a path, a password or a private name: the page is public."""
    host = urlsplit(url).hostname or ""
    try:
        is_private = not ip_address(host).is_global
    except ValueError:
        is_private = "." not in host or host.endswith(_LOCAL_NAMES)
    return _OWN_NETWORK if is_private else host


def _link(contact: str) -> str:
    if " " in contact:
        return ""
    if contact.startswith(("https://", "http://")):
        return contact
    return f"mailto:{contact}" if "@" in contact else ""
