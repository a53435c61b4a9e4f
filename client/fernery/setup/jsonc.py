"""Changing one entry of a JSON text that may hold comments, and leaving every other byte alone."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Keys = Sequence[str | int]

_GAP = re.compile(r"(?>(?:\s+|//[^\n]*|/\*.*?\*/)*)", re.DOTALL)
_SCALAR = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"|[-+.\w]+')
_INDENT = re.compile(r'^([ \t]+)"', re.MULTILINE)
_CLOSERS = {"{": "}", "[": "]"}
_DEEPEST = 200


class Member(NamedTuple):
    key: str | int
    start: int
    node: "Node"
    comma: int | None


@dataclass(slots=True)
class Node:
    start: int
    end: int
    value: Any
    members: list[Member] = field(default_factory=list)

    def member(self, key: str | int) -> Member | None:
        """Of a key that is given twice, the last counts."""
        return next((each for each in reversed(self.members) if each.key == key), None)


def parse(text: str) -> Node:
    """Raises ValueError, with the line."""
    root = _node(text, _skip(text, 0), 0)
    if (end := _skip(text, root.end)) < len(text):
        raise _problem(text, end)
    if not isinstance(root.value, dict):
        raise ValueError("it is not a JSON object")
    return root


def put(text: str, keys: Keys, value: Any) -> str:
    """Objects on the way are made. An index that a list lacks adds an item."""
    node = parse(text)
    for depth, key in enumerate(keys):
        if not isinstance(node.value, list if isinstance(key, int) else dict):
            raise ValueError(f"{'.'.join(map(str, keys[:depth]))} is not what it should be")
        if (member := node.member(key)) is None:
            for inner in reversed(keys[depth + 1 :]):
                value = [value] if isinstance(inner, int) else {inner: value}
            return _added(text, node, key, value)
        node = member.node
    if node.value == value:
        return text
    return text[: node.start] + _spelt(text, value, _margin(text, node.start)) + text[node.end :]


def remove(text: str, keys: Keys) -> str:
    """The entry must be there."""
    holder = node = parse(text)
    for key in keys:
        member = (holder := node).member(key)
        assert member is not None
        node = member.node
    assert member is not None
    start = len(text[: member.start].rstrip())
    if "//" in text[text.rfind("\n", 0, start) + 1 : start] and "\n" in text[start : member.start]:
        start = text.index("\n", start) + 1  # What follows must not join a comment.
    after = (
        text[node.end : member.comma] + text[member.comma + 1 :]
        if member.comma
        else text[node.end :]
    )
    before = text[:start]
    if member.comma is None and len(holder.members) > 1 and (comma := holder.members[-2].comma):
        before = before[:comma] + before[comma + 1 :]
    return before + after


def _added(text: str, holder: Node, key: str | int, value: Any) -> str:
    """At the end, after any comment that stands on the last entry's line."""
    margin, newline = _margin(text, holder.start), _newline(text)
    last = holder.members[-1] if holder.members else None
    is_on_own_line = last and "\n" in text[holder.start : last.start]
    inner = _margin(text, last.start) if last and is_on_own_line else margin + _step(text)
    name = "" if isinstance(key, int) else f"{json.dumps(key)}: "
    entry = newline + inner + name + _spelt(text, value, inner) + "," * bool(last and last.comma)
    closer = holder.end - 1
    end = len(text[:closer].rstrip())
    before = text[:end]
    if last and last.comma is None:
        before = f"{before[: last.node.end]},{before[last.node.end :]}"
    gap = text[end:closer] if "\n" in text[end:closer] else newline + margin
    return before + entry + gap + text[closer:]


def _spelt(text: str, value: Any, margin: str) -> str:
    lines = json.dumps(value, indent=_step(text), ensure_ascii=False)
    return lines.replace("\n", _newline(text) + margin)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _step(text: str) -> str:
    return found[1] if (found := _INDENT.search(text)) else "  "


def _margin(text: str, place: int) -> str:
    line = text[text.rfind("\n", 0, place) + 1 : place]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _skip(text: str, place: int) -> int:
    gap = _GAP.match(text, place)
    return gap.end() if gap else place


def _problem(text: str, place: int) -> ValueError:
    line = text.count("\n", 0, place) + 1
    return ValueError(f"line {line} is not valid JSON" if text[place:] else "it is cut off")


def _node(text: str, start: int, depth: int) -> Node:
    if (closer := _CLOSERS.get(text[start : start + 1])) is None or depth > _DEEPEST:
        scalar = _SCALAR.match(text, start)
        try:
            value = json.loads(scalar[0] if scalar else "")
        except ValueError:
            raise _problem(text, start) from None
        return Node(start, scalar.end() if scalar else start, value)
    members: list[Member] = []
    place = _skip(text, start + 1)
    while not text.startswith(closer, place):
        if members and members[-1].comma is None:
            raise _problem(text, place)
        begins, node = place, _node(text, place, depth + 1)
        key: str | int = len(members)
        if closer == "}":
            key, place = node.value, _skip(text, node.end)
            if not (isinstance(key, str) and text.startswith(":", place)):
                raise _problem(text, place)
            node = _node(text, _skip(text, place + 1), depth + 1)
        place = _skip(text, node.end)
        comma = place if text.startswith(",", place) else None
        members.append(Member(key, begins, node, comma))
        place = _skip(text, place + 1) if comma else place
    values = {each.key: each.node.value for each in members}
    return Node(start, place + 1, values if closer == "}" else list(values.values()), members)
