"""Puts observed calls on the wire.

One call is one row. A tool call is recorded when it ends, refused or not, with no help from the
tool. A tool that addresses other agents says which by `name_targets`, before it checks the grant,
so that a refusal has its target too:

    owner = find_agent(caller, args.agent)
    name_targets(owner)

`record` is for what is no tool call, such as a step of chat.
"""

import logging
import re
from collections.abc import Iterable
from datetime import timedelta
from functools import partial

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from agents_app.models import Agent, WireEvent
from agents_app.wire import publishing
from core import registry
from core.caller import Caller
from core.errors import FerneryError, Forbidden, NotFound, trace
from core.watching import call_notes
from memory import sql

logger = logging.getLogger(__name__)

RECENT = timedelta(hours=24)
UNNAMED = "unknown tool"

_NAME = re.compile(r"[A-Za-z0-9_.:-]{1,64}")

_INSERT = """
    INSERT INTO agents_app_wireevent (user_id, agent_id, targets, action, door, error, ms, at)
    SELECT %(user)s::bigint, %(agent)s::bigint, %(targets)s::bigint[], %(action)s, %(door)s,
           %(error)s, %(ms)s::float8, clock_timestamp()
    WHERE (%(agent)s::bigint IS NULL OR EXISTS (SELECT FROM agents_app_agent WHERE id = %(agent)s))
"""
# The call does not wait for the disk: a crash of Postgres may lose the wire's last moments.
_INSERT_ALONE = f"{_INSERT} AND set_config('synchronous_commit', 'off', true) = 'off'"


def name_targets(*agents: Agent) -> None:
    """Say whom the tool call now running addresses. Outside a tool call this does nothing.

    It also puts on the wire a call by the account itself, which is otherwise left off.
    """
    if (notes := call_notes()) is not None:
        notes.setdefault("targets", []).extend(agent.pk for agent in agents)


def record(
    caller: Caller,
    *,
    action: str,
    target: Agent | None = None,
    error: FerneryError | None = None,
    ms: float | None = None,
) -> None:
    """Put a row on the wire; never raises. Call it outside any transaction that may roll back.

    `action` is one word, such as `chat_step`. Inside a tool call, this only names the target.
    """
    targets = [target] if target else []
    if call_notes() is not None:
        name_targets(*targets)
    else:
        _write(caller, action, [each.pk for each in targets], error, ms)


def record_tool_call(caller: Caller, name: str, ms: float, error: FerneryError | None) -> None:
    targets = (call_notes() or {}).get("targets")
    if caller.agent_id is not None or targets is not None:
        _write(caller, name, targets or [], error, ms)


def announce_change(user_id: int) -> None:
    """The account's agents or grants changed: its canvases redraw once the change is committed."""
    transaction.on_commit(partial(publishing.publish, user_id, publishing.CHANGE), robust=True)


def recent_refusals(user_id: int) -> QuerySet[WireEvent]:
    """The last day's refusals that a grant or a capability would have prevented, newest first.

    Each has `agent` (None for the account itself), `action`, `error` (a code), `targets` and `at`.
    The page `wire` lists refusals at `?outcome=refused`.
    """
    between = [each.name for each in registry.all_tools() if each.capability == "agents"]
    preventable = Q(error=Forbidden.code) | Q(error=NotFound.code, action__in=between)
    return (
        WireEvent.objects.filter(user_id=user_id, reported=False, at__gt=timezone.now() - RECENT)
        .filter(preventable)
        .select_related("agent")
        .order_by("-at", "-pk")
    )


def _write(
    caller: Caller,
    action: str,
    targets: Iterable[int],
    error: FerneryError | None,
    ms: float | None,
) -> None:
    # With the database down, trying would only make the caller wait for it twice.
    down = error is not None and isinstance(error.__cause__, OperationalError | InterfaceError)
    if caller.user_id is None or down:
        return
    try:
        row = {
            "user": caller.user_id,
            "agent": caller.agent_id,
            "targets": sql.array(dict.fromkeys(targets)),
            # An unknown tool's name is whatever the caller sent, which may be a sentence.
            "action": action if _NAME.fullmatch(action) else UNNAMED,
            "door": caller.door,
            "error": error.code if error else "",
            "ms": ms,
        }
        if connection.in_atomic_block:
            with transaction.atomic():
                sql.fetch(_INSERT, row)
        else:
            sql.fetch(_INSERT_ALONE, row)
        wake = partial(publishing.publish, caller.user_id, publishing.TRAFFIC)
        transaction.on_commit(wake, robust=True)
    except Exception as fault:
        logger.error("A call could not be put on the wire.\n%s", trace(fault))
