"""The YAML at the head of SKILL.md: read generously, written so that any reader agrees."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from core import limits
from core.errors import InvalidArgument, TooLarge

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*$", re.MULTILINE)
_PLAIN = re.compile(r"[^\W\d_][\w ,.;()/'’+-]*")
_NOT_STRINGS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}
_DEPTH = 6


def split(text: str) -> tuple[dict[str, Any], str]:
    """The front matter, with every scalar a string, and the body."""
    if not (opening := _OPENING.match(text)):
        raise InvalidArgument(
            "SKILL.md must begin with front matter: a line of ---, then name: and description:, "
            "then another line of ---."
        )
    if not (closing := _CLOSING.search(text, opening.end())):
        raise InvalidArgument("The front matter of SKILL.md is not closed. End it with ---.")
    head = text[opening.end() : closing.start()]
    if len(head) > limits.SKILL_HEAD_CHARS:
        raise TooLarge(
            f"The front matter of SKILL.md is over {limits.SKILL_HEAD_CHARS:,} characters."
        )
    # Blank lines in front make the parser count lines as the file does.
    fields = _load("\n" * opening[0].count("\n") + head)
    if not isinstance(fields, dict):
        raise InvalidArgument("The front matter of SKILL.md must be lines such as name: my-skill.")
    return fields, text[closing.end() :]


def _load(head: str) -> Any:
    try:
        events = yaml.parse(head, Loader=yaml.BaseLoader)
        for event in events:
            if isinstance(event, yaml.NodeEvent):
                return _node(event, events, 0)
    except yaml.MarkedYAMLError as error:
        raise _refusal(
            error.problem_mark,
            f"is not YAML ({error.problem}). Indent with spaces, and put a value that holds "
            "': ' in quotes",
        ) from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise InvalidArgument("The front matter of SKILL.md holds a forbidden character.") from None
    return None


def _node(event: Any, events: Iterator[Any], depth: int) -> Any:
    """Built from events, so that nothing is expanded or constructed before it is refused."""
    if event.anchor or event.tag:
        raise _refusal(event.start_mark, "uses a YAML anchor, alias or tag. Write the value out")
    if isinstance(event, yaml.ScalarEvent):
        return event.value
    if depth >= _DEPTH:
        raise _refusal(event.start_mark, f"is nested more than {_DEPTH} levels deep")
    items, marks = [], []
    while not isinstance(child := next(events), yaml.CollectionEndEvent):
        items.append(_node(child, events, depth + 1))
        marks.append(child.start_mark)
    if isinstance(event, yaml.SequenceStartEvent):
        return items
    fields: dict[str, Any] = {}
    for key, value, mark in zip(items[::2], items[1::2], marks[::2], strict=True):
        if not isinstance(key, str):
            raise _refusal(mark, "has a key that is not text. Put a value with { or [ in quotes")
        if key in fields:
            raise _refusal(mark, f"gives {key[:60]!r} a second time")
        fields[key] = value
    return fields


def _refusal(mark: Any, problem: str) -> InvalidArgument:
    return InvalidArgument(f"Line {mark.line + 1} of SKILL.md {problem}.")


def render(fields: Mapping[str, str | Mapping[str, str]]) -> str:
    """The lines between the two of `---`. Empty fields are left out."""
    lines = []
    for name, value in fields.items():
        if value and isinstance(value, str):
            lines.append(f"{name}: {_scalar(value)}\n")
        elif value and isinstance(value, Mapping):
            lines.append(f"{name}:\n")
            lines += [f"  {_scalar(key)}: {_scalar(each)}\n" for key, each in value.items()]
    return "".join(lines)


def _scalar(value: str) -> str:
    is_plain = _PLAIN.fullmatch(value) and value.lower() not in _NOT_STRINGS
    if is_plain and value == value.strip() and "---" not in value:
        return value
    # The reference reader ends the front matter at any ---, even one inside quotes.
    return '"' + "".join(map(_escaped, value)).replace("---", r"--\x2d") + '"'


def _escaped(char: str) -> str:
    if char in _ESCAPES or char.isprintable():
        return _ESCAPES.get(char, char)
    return f"\\u{ord(char):04x}" if ord(char) <= 0xFFFF else f"\\U{ord(char):08x}"
