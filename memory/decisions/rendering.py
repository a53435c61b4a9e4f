"""Decisions as the text that a model reads."""

from memory.decisions.shapes import DecisionData, Precedents, PremiseData
from memory.labels import label, labelled
from memory.rendering import one_line

_SHOWN_CHARS = 600
_NONE_FOUND = "No precedent bears on this. Set include_all to see obsolete and unrelated ones."


def decision(data: DecisionData) -> str:
    marks = f"{data['verdict']}, confidence {data['confidence']:.2f}"
    if data["applied"]:
        marks += f", held {data['held']} of {data['applied']}"
    if data["status"] == "dismissed":
        marks += ", dismissed"
    details = [
        ("Chose", data["choice"]),
        ("Because", data["reasoning"]),
        *(("Changed", _change(premise)) for premise in data["changed"]),
        ("Strategy (derived)", data["strategy"]["text"] if data["strategy"] else None),
        ("Chosen instead of", data["replaces"]),
        ("Later set aside for", ", ".join(data["replaced_by"])),
    ]
    head = f"- [{marks}; {data['recorded_at'][:10]}] {_short(data['scenario'])} (id {data['id']})"
    lines = (
        f"  {name}: {text if name == 'Changed' else _short(text)}" for name, text in details if text
    )
    return "\n".join([head, *lines])


def precedents(found: Precedents) -> str:
    return "\n".join(
        [*(list(map(decision, found["precedents"])) or [_NONE_FOUND]), *found["warnings"]]
    )


def _change(premise: PremiseData) -> str:
    was = (
        f"was {_quote(premise['was'], premise['owner'], premise['origin'])}"
        if premise["was"]
        else "a premise"
    )
    if premise["now"]:
        return f"{was}, now {_quote(premise['now'], premise['owner'], premise['now_origin'])}"
    return f"{was}, now {premise['state']}"


def _quote(text: str, owner: str | None, origin: str | None) -> str:
    return labelled(f'"{_short(text)}"', label(owner, origin))


def _short(text: str) -> str:
    line = one_line(text)
    return line if len(line) <= _SHOWN_CHARS else line[:_SHOWN_CHARS] + "…"
