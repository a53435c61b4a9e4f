"""Memories as the text that a model reads."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from memory.labels import label_of
from memory.shapes import Added, ConflictData, Hit, MemoryData, Version

_LISTED_CHARS = 300


def one_line(text: str) -> str:
    """A memory cannot then pass its own lines off as further results."""
    return " ".join(text.split())


def attribution(memory: MemoryData) -> str:
    marks = [memory["at"][:10], memory["author"], _origin(memory)]
    if memory["evidence"] == "inferred":
        marks.append("~inferred")
    if memory["status"] != "current":
        ended = memory["valid_until"] if memory["status"] in ("superseded", "expired") else None
        marks.append(f"{memory['status']} {ended[:10]}" if ended else memory["status"])
    if memory["outdated"]:
        marks.append(f"its original was since {memory['outdated']}")
    if memory["about_from"] and memory["about_until"]:
        marks.append(f"speaks of {_days(memory['about_from'], memory['about_until'])}")
    told = one_line(", ".join(mark for mark in marks if mark))
    # First, so that nothing the other owner wrote comes before it.
    return f"{whose}; {told}" if (whose := label_of(memory)) else told


def line(memory: MemoryData, text: str | None = None) -> str:
    shown = one_line(text or memory["text"])
    if text is None and len(shown) > _LISTED_CHARS:
        shown = shown[:_LISTED_CHARS] + "…"
    title = f"{one_line(memory['title'])}: " if memory["title"] else ""
    return f"- [{attribution(memory)}] {title}{shown} ({_names(memory)})"


def hit(found: Hit) -> str:
    doubts = [f"  conflicts with {line(other)[2:]}" for other in found["conflicts"]]
    return "\n".join([line(found, found["match"]), *doubts])


def version(each: Version) -> str:
    held = f"from {each['valid_from'][:10]}"
    held += f" to {each['valid_until'][:10]}" if each["valid_until"] else ""
    return f"{line(each)} {held}" + (f"; ended: {each['why']}" if each["why"] else "")


def conflict(each: ConflictData) -> str:
    state = f"kept {each['kept']}, by {each['settled_by']}" if each["kept"] else "open"
    sides = [f"  earlier {line(each['earlier'])[2:]}", f"  later {line(each['later'])[2:]}"]
    return "\n".join([f"- Conflict {each['id']} ({state}): {each['why']}", *sides])


def page(lines: Iterable[str], cursor: str | None, *, empty: str = "No memories.") -> str:
    more = [f"There are more. Next cursor: {cursor}"] if cursor else []
    return "\n".join([*lines, *more]) or empty


def in_full(memory: MemoryData) -> str:
    title = f"{memory['title']}\n" if memory["title"] else ""
    body = title + memory["text"]
    if label_of(memory):
        body = "\n".join(f"> {each}" for each in body.splitlines())
    return f"[{attribution(memory)}] ({_names(memory)})\n{body}"


def added(result: Added) -> str:
    sentences = [
        {
            "created": "Remembered as {id}.",
            "duplicate": "Already known as {id}.",
            "updated": "Updated {id}.",
            "dismissed": "Not stored: this was dismissed as {id}.",
        }[result["status"]].format(id=result["id"])
    ]
    sentences += [f"It supersedes {uid} ({result['why'][uid]})." for uid in result["superseded"]]
    for other in result["conflicts"]:
        why = result["why"][other["id"]]
        sentences.append(f"It may conflict ({why}) with {line(other)[2:]}.")
    if result["conflicts"]:
        sentences.append("Both stay current until memory_resolve keeps one, or both.")
    if result["flagged"]:
        sentences.append(f"Decisions to review: {', '.join(result['flagged'])}.")
    return " ".join([*sentences, *redaction(result["redacted"]), *result["warnings"]])


def redaction(kinds: Sequence[str]) -> list[str]:
    return [f"Secrets were redacted ({', '.join(kinds)})."] if kinds else []


def counted(count: int, one: str = "memory", many: str = "memories") -> str:
    return f"{count:,} {one if count == 1 else many}"


def clock(seconds: float) -> str:
    """An offset as a player shows it: m:ss, or h:mm:ss."""
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def _origin(memory: MemoryData) -> str:
    """The source, and the place in it. A caller may have put anything in the metadata."""
    member, start = memory["metadata"].get("file"), memory["metadata"].get("start")
    parts = [source] if (source := memory["source"]) else []
    if source and isinstance(member, str) and member not in ("", source):
        parts.append(f"> {member[:_LISTED_CHARS]}")
    if source and memory["page"] is not None:
        parts.append(f"p. {memory['page']}")
    if memory["kind"] == "speech" and isinstance(start, int | float) and start >= 0:
        parts.append(f"at {clock(start)}")
    return " ".join(parts)


def _names(memory: MemoryData) -> str:
    names = f"id {memory['id']}" + (f", key {memory['key']}" if memory["key"] else "")
    if files := [f"{each['name']} [{each['id']}]" for each in memory["attachments"]]:
        names += f"; attached: {', '.join(files)}"
    return one_line(names)


def _days(start: str, end: str) -> str:
    last = (date.fromisoformat(end[:10]) - timedelta(1)).isoformat()
    return start[:10] if last == start[:10] else f"{start[:10]} to {last}"
