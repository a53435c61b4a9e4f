from typing import Any

from django.contrib import messages
from django.http import HttpRequest
from django.template.defaultfilters import pluralize


def say_what_followed(request: HttpRequest, written: dict[str, Any]) -> None:
    """What an add or a correction did beside storing its text."""
    if count := len(written["conflicts"]):
        messages.warning(request, f"It may conflict with {count} other fact{pluralize(count)}.")
    if count := len(written["flagged"]):
        rests = pluralize(count, "decision rests,decisions rest")
        messages.warning(request, f"{count} {rests} on what it replaced, and should be reviewed.")
    say_what_was_redacted(request, written["redacted"])
    for warning in written["warnings"]:
        messages.warning(request, warning)


def say_what_was_redacted(request: HttpRequest, kinds: list[str]) -> None:
    if kinds:
        named = ", ".join(kind.replace("_", " ") for kind in dict.fromkeys(kinds))
        messages.warning(request, f"Secrets were redacted before it was stored: {named}.")
