"""Turning an event into deliveries, in the transaction that made it true."""

from collections.abc import Mapping
from typing import Any

from memory.chores import wake_worker
from memory.models import Collection
from memory.sql import fetch
from webhooks.models import Delivery

DELIVER = "webhooks.tasks.deliver"

# Every write asks this, so it is prepared, and only follows indexes.
_LISTENERS = """
SELECT w.id, w.collection, holder.agent, (SELECT uid FROM memory_space WHERE id = %(space)s)
FROM (
    SELECT id AS user_id, NULL AS agent FROM accounts_user WHERE space_id = %(space)s
    UNION ALL SELECT user_id, uid FROM agents_app_agent WHERE space_id = %(space)s
) holder JOIN LATERAL (
    SELECT * FROM webhooks_webhook WHERE user_id = holder.user_id OFFSET 0
) w ON w.stopped IS NULL AND (w.expires_at IS NULL OR w.expires_at > clock_timestamp())
    AND (w.events = '{}' OR %(event)s::varchar = ANY(w.events))
"""


def queue_event(
    event: str, space_id: int, collection: int | str | None, data: Mapping[str, Any]
) -> None:
    if not (listeners := fetch(_LISTENERS, {"space": space_id, "event": event})):
        return
    if isinstance(collection, int):
        collection = Collection.objects.values_list("name", flat=True).get(pk=collection)
    deliveries = [
        Delivery(
            webhook_id=pk,
            type=event,
            data={"space": space, "agent": agent, "collection": collection, **data},
        )
        for pk, only, agent, space in listeners
        if only in (None, collection)
    ]
    if Delivery.objects.bulk_create(deliveries):
        wake_worker(DELIVER)
