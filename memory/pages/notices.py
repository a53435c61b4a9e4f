from django.contrib import messages
from django.http import HttpRequest


def say_what_was_redacted(request: HttpRequest, kinds: list[str]) -> None:
    if kinds:
        named = ", ".join(kind.replace("_", " ") for kind in dict.fromkeys(kinds))
        messages.warning(request, f"Secrets were redacted before it was stored: {named}.")
