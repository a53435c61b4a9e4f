"""Memories as the text that a model reads."""

from collections.abc import Sequence

from memory.shapes import Added, MemoryData

_LISTED_CHARS = 300


def one_line(text: str) -> str:
    """A memory cannot then pass its own lines off as further results."""
    return " ".join(text.split())


def attribution(memory: MemoryData) -> str:
    source = memory["source"]
    if source and memory["page"] is not None:
        source += f" p. {memory['page']}"
    marks = [memory["at"][:10], memory["author"], source]
    if memory["evidence"] == "inferred":
        marks.append("~inferred")
    if memory["status"] != "current":
        marks.append(memory["status"])
    return one_line(", ".join(mark for mark in marks if mark))


def line(memory: MemoryData, text: str | None = None) -> str:
    shown = one_line(text or memory["text"])
    if text is None and len(shown) > _LISTED_CHARS:
        shown = shown[:_LISTED_CHARS] + "…"
    title = f"{one_line(memory['title'])}: " if memory["title"] else ""
    return f"- [{attribution(memory)}] {title}{shown} (id {memory['id']})"


def in_full(memory: MemoryData) -> str:
    title = f"{memory['title']}\n" if memory["title"] else ""
    return f"[{attribution(memory)}] (id {memory['id']})\n{title}{memory['text']}"


def added(result: Added) -> str:
    sentences = [
        {
            "created": "Remembered as {id}.",
            "duplicate": "Already known as {id}.",
            "updated": "Updated {id}.",
            "dismissed": "Not stored: this was dismissed as {id}.",
        }[result["status"]].format(id=result["id"])
    ]
    if result["superseded"]:
        sentences.append(f"It supersedes {', '.join(result['superseded'])}.")
    return " ".join([*sentences, *redaction(result["redacted"]), *result["warnings"]])


def redaction(kinds: Sequence[str]) -> list[str]:
    return [f"Secrets were redacted ({', '.join(kinds)})."] if kinds else []


def counted(count: int, one: str = "memory", many: str = "memories") -> str:
    return f"{count:,} {one if count == 1 else many}"
