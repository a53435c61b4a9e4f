"""`Idempotency-Key`: a write and the record of its reply commit together, or neither does.

A reply can hold a new key's secret, so it is encrypted with the secret of the key that asked,
which the server does not keep.
"""

import base64
import hmac
import json
import re
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, TypeVar

from cryptography.fernet import Fernet
from django.db import connection, transaction
from django.utils import timezone

from accounts import tokens
from core import limits
from core.arguments import storable
from core.caller import Caller
from core.errors import Conflict, InvalidArgument
from core.ids import ID_LENGTH
from core.uploads import Upload
from gateway.callers import Admitted
from gateway.encoding import encode
from gateway.models import StoredReply
from memory.models import Memory

T = TypeVar("T")

KEPT = timedelta(hours=24)
_IDS_A_QUERY = 5_000
_QUOTED_ID = re.compile(rb'"([a-z2-7]{%d})"' % ID_LENGTH)


def run_once(admitted: Admitted, operation: str, arguments: Any, write: Callable[[], T]) -> T:
    """What `write` returns, a JSON value; for a repeat, what it returned the first time."""
    if (given := admitted.idempotency_key) is None:
        return write()
    if not 0 < len(given) <= limits.NAME_CHARS:
        raise InvalidArgument(f"Idempotency-Key must have 1 to {limits.NAME_CHARS} characters.")
    name = _derive(admitted, "name", given)
    request = json.dumps([operation, storable(arguments)], sort_keys=True, default=_file_sent)
    fingerprint = _derive(admitted, "request", request).hex()
    cipher = Fernet(base64.urlsafe_b64encode(_derive(admitted, "seal", given)))
    row = {"key_id": admitted.caller.key_id, "name": name.hex()}

    with transaction.atomic():
        # A parallel repeat waits here, then finds the first one's reply.
        with connection.cursor() as cursor:
            lock = int.from_bytes(name[:8], signed=True)
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [lock])
        if stored := StoredReply.objects.filter(**row).first():
            if stored.created_at > timezone.now() - KEPT:
                return _replay(admitted.caller, stored, fingerprint, cipher)
            stored.delete()
        reply = write()
        shared = [space.pk for space in admitted.caller.shared]
        body = encode({"reply": reply, "shared": shared})
        StoredReply.objects.create(
            **row,
            fingerprint=fingerprint,
            sealed=cipher.encrypt(body),
            mentions=[each.decode() for each in set(_QUOTED_ID.findall(body))],
        )
    return reply


def scrub_replies(erased: Sequence[str]) -> None:
    """The row stays, so that a late repeat cannot bring an erased memory back."""
    for start in range(0, len(erased), _IDS_A_QUERY):
        some = list(erased[start : start + _IDS_A_QUERY])
        StoredReply.objects.filter(mentions__overlap=some).update(sealed=None, mentions=[])


def drop_expired_replies() -> None:
    StoredReply.objects.filter(created_at__lte=timezone.now() - KEPT).delete()


def _replay(caller: Caller, stored: StoredReply, fingerprint: str, cipher: Fernet) -> Any:
    if stored.fingerprint != fingerprint:
        raise Conflict(
            "This Idempotency-Key was used for a different request. Send a new one with each write."
        )
    if stored.sealed is None:
        raise Conflict(
            "This write was already done, and a memory in its reply has since been erased. "
            "To do it again, send a new Idempotency-Key."
        )
    kept = json.loads(cipher.decrypt(bytes(stored.sealed)))
    lost = set(kept["shared"]) - {space.pk for space in caller.shared}
    if lost and Memory.objects.filter(uid__in=stored.mentions, space__in=lost).exists():
        raise Conflict(
            "This write was already done, and its reply names a memory that you no longer read."
        )
    return kept["reply"]


def _file_sent(upload: Upload) -> list[str | None]:
    return [upload.name, upload.sha256]


def _derive(admitted: Admitted, purpose: str, value: str) -> bytes:
    secret = tokens.lasting_part(admitted.secret)
    return hmac.digest(secret.encode(), f"{purpose}:{value}".encode(), "sha256")
