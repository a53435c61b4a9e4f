"""Recording what an account's owner should be able to look back on. It never holds memory text."""

from dataclasses import dataclass

from django.http import HttpRequest

from core import hooks
from core.caller import Caller


@dataclass(frozen=True, slots=True)
class Audited:
    action: str
    user_id: int
    subject: str
    actor: str
    actor_id: int | None
    request: HttpRequest | None
    caller: Caller | None


def audit(
    action: str,
    *,
    user_id: int | None,
    subject: str = "",
    actor: str = "",
    actor_id: int | None = None,
    request: HttpRequest | None = None,
    caller: Caller | None = None,
) -> None:
    """Add to the log of the account `user_id`, within any open transaction. None adds nothing.

    `action` is `area.what_happened`, and reads as a sentence: `key.created` is "Key created".
    The areas are `sign_in`, `account`, `key`, `connection`, `webhook`, `grant`, `export` and
    `read`. Repeats of one `read.*` within an hour share a row.

    `subject` names what it was done to, such as a key or an agent. `actor` says who did it, if
    not the owner: "An operator". Name another person only by `actor_id`, so that their address
    goes with their account. `request` gives the network address and the browser, and `caller`
    the door and the key.
    """
    if user_id is not None:
        for record in hooks.audited:
            record(Audited(action, user_id, subject, actor, actor_id, request, caller))
