"""Rows as the shapes that chat answers with."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from psycopg.rows import dict_row

from agents_app.chat.access import Reach, bare
from agents_app.chat.shapes import PartData, Summary, TurnData, UsedMemory
from agents_app.models import Conversation, Part, Turn
from core import hooks
from core.registry import all_tools
from memory import sql
from memory.rendering import one_line

TITLE_CHARS = 80
_PARTS = """
SELECT turn_id, index, state, tool, arguments, text, code, memories, ms
FROM agents_app_part WHERE turn_id = ANY(%(turns)s::int8[]) ORDER BY index
"""
_USED = """
SELECT m.uid, s.uid, a.name, left(m.text, 200)
FROM memory_memory m JOIN memory_space s ON s.id = m.space_id
LEFT JOIN agents_app_agent a ON a.space_id = s.id
WHERE m.uid = ANY(%(uids)s::text[])
"""


def summary(conversation: Conversation, opening: str | None) -> Summary:
    title = one_line(opening or "") or "Untitled"
    return {
        "id": conversation.uid,
        "agent": conversation.agent.uid,
        "title": title if len(title) <= TITLE_CHARS else title[: TITLE_CHARS - 1] + "…",
        "created_at": conversation.created_at.isoformat(),
        "updated_at": conversation.updated_at.isoformat(),
    }


def turns_data(
    conversation: Conversation, turns: Sequence[Turn], reach: Reach | None = None
) -> list[TurnData]:
    """With `reach`, a reply that drew on anything beyond it is withheld."""
    rows = sql.fetch(_PARTS, {"turns": sql.array(turn.pk for turn in turns)}, rows=dict_row)
    parts = [Part(**row) for row in rows]
    by_turn = defaultdict(list)
    for part, data in zip(parts, parts_data(conversation, parts), strict=True):
        by_turn[part.turn_id].append(data)
    for turn in turns:
        if reach and not reach.covers(turn.borrowed):
            for data in by_turn[turn.pk]:
                data.update({"state": "withheld", "text": "", "arguments": "", "memories": []})
    return [_turn(turn, by_turn[turn.pk]) for turn in turns]


def parts_data(conversation: Conversation, parts: Sequence[Part]) -> list[PartData]:
    used = _used(conversation, {uid for part in parts for uid in part.memories})
    titles = {tool.name: tool.title for tool in all_tools()}
    return [_part(part, titles, used) for part in parts]


def _turn(turn: Turn, parts: list[PartData]) -> TurnData:
    return {
        "id": turn.uid,
        "number": turn.number,
        "client_id": turn.client_id,
        "message": turn.message or None,
        "status": str(turn.status),
        "code": turn.code or None,
        "notice": turn.notice or None,
        "parts": parts,
        "tokens": 0 if turn.status == Turn.Status.RUNNING else turn.tokens,
        "created_at": turn.created_at.isoformat(),
    }


def _part(part: Part, titles: Mapping[str, str], used: Mapping[str, UsedMemory]) -> PartData:
    return {
        "index": part.index,
        "kind": "tool" if part.tool else "text",
        "state": str(part.state),
        "text": part.text,
        "tool": part.tool or None,
        "title": titles.get(part.tool, part.tool or None),
        "arguments": part.arguments,
        "code": part.code or None,
        "memories": [used[uid] for uid in part.memories if uid in used],
        "ms": part.ms,
    }


def _used(conversation: Conversation, uids: set[str]) -> dict[str, UsedMemory]:
    rows = sql.fetch(_USED, {"uids": sql.text_array(uids)}) if uids else []
    agent = conversation.agent
    is_shared = any(name is None for _, _, name, _ in rows)
    owners = hooks.widened(bare(agent)).owners if is_shared else {}
    return {
        uid: {
            "id": uid,
            "space": space,
            "owner": None if space == agent.space.uid else name or owners.get(space, "Shared"),
            "text": one_line(text),
        }
        for uid, space, name, text in rows
    }
