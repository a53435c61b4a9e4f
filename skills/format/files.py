"""One skill's whole contents, as a value."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self
from unicodedata import normalize

from core import limits
from core.errors import InvalidArgument, TooLarge
from memory.readers.decoding import decode, tidy
from skills.format import frontmatter
from skills.format.names import clashes, name_problem, path_problem, shown
from skills.format.steps import Step, find_steps

SKILL_MD = "SKILL.md"
DESCRIPTION_CHARS = 1_024
COMPATIBILITY_CHARS = 500
KEY_CHARS = 64
TEXT_FIELDS = ("name", "description", "license", "compatibility", "allowed_tools")
# Fernery's own two facts about a skill are ordinary metadata, so that it stays an Agent Skill.
KIND, PLAYBOOK, TRIGGERS = "kind", "playbook", "triggers"

_LINE_BREAK = re.compile(r"\r\n?")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ufeff\ud800-\udfff]")
_LEADING_BLANKS = re.compile(r"\A\s*\n")
_PROBLEMS_SHOWN = 5


class Problem(NamedTuple):
    field: str
    message: str
    too_large: bool = False


@dataclass(frozen=True, kw_only=True)
class SkillFiles:
    """It may be invalid, as a draft is: see `problems` and `validated`."""

    name: str = ""
    description: str = ""
    body: str = ""
    """The Markdown under the front matter."""
    license: str = ""
    compatibility: str = ""
    allowed_tools: str = ""
    metadata: Mapping[str, str] = field(default_factory=dict)
    extras: Mapping[str, bytes] = field(default_factory=dict)
    """Every file but SKILL.md, by its path."""
    notes: tuple[str, ...] = field(default=(), compare=False)
    """What reading had to change or leave out."""

    def __post_init__(self) -> None:
        """One spelling for each skill, so that equal contents have equal bytes."""
        tidied: dict[str, Any] = {name: clean(getattr(self, name)).strip() for name in TEXT_FIELDS}
        tidied["name"] = normalize("NFKC", tidied["name"]).strip()
        tidied["body"] = _LEADING_BLANKS.sub("", clean(self.body)).rstrip()
        pairs = ((clean(key).strip(), clean(each).strip()) for key, each in self.metadata.items())
        tidied["metadata"] = dict(sorted(pairs))
        tidied["extras"] = dict(sorted(self.extras.items()))
        for name, value in tidied.items():
            object.__setattr__(self, name, value)

    @classmethod
    def parse(cls, skill_md: str | bytes, extras: Mapping[str, bytes] | None = None) -> Self:
        """Raises only if there is no front matter to read. Bytes may be in any encoding."""
        if len(skill_md) > 4 * (limits.SKILL_CHARS + limits.SKILL_HEAD_CHARS):
            raise TooLarge(f"SKILL.md is over {limits.SKILL_CHARS:,} characters.")
        text = decode(skill_md) if isinstance(skill_md, bytes) else skill_md
        fields, body = frontmatter.split(clean(text))
        known = {name: _text(name, fields) for name in TEXT_FIELDS}
        metadata = fields.pop("metadata", None) or {}
        if not isinstance(metadata, dict):
            raise InvalidArgument("metadata: must be indented lines of key: value.")
        if twice := sorted(fields.keys() & metadata.keys()):
            raise InvalidArgument(f"metadata: {twice[0][:60]!r} is also given outside it.")
        moved = ", ".join(key[:KEY_CHARS] for key in fields)
        return cls(
            **known,
            body=body,
            metadata={key: _flat(value) for key, value in (metadata | fields).items()},
            extras=extras or {},
            notes=(f"Moved under metadata, as the format asks: {moved}.",) if fields else (),
        )

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        """The reverse of `files`."""
        if SKILL_MD not in files:
            raise InvalidArgument("A skill needs a file named SKILL.md.")
        return cls.parse(files[SKILL_MD], {p: data for p, data in files.items() if p != SKILL_MD})

    @cached_property
    def skill_md(self) -> str:
        return f"---\n{self._head}---\n" + (f"\n{self.body}\n" if self.body else "")

    @property
    def files(self) -> dict[str, bytes]:
        """Every file by its path, SKILL.md first."""
        return {SKILL_MD: self.skill_md.encode(), **self.extras}

    @cached_property
    def digest(self) -> str:
        hashes = [(path, hashlib.sha256(data).hexdigest()) for path, data in self.files.items()]
        return hashlib.sha256(json.dumps(hashes).encode()).hexdigest()

    @property
    def size(self) -> int:
        return sum(map(len, self.files.values()))

    @property
    def triggers(self) -> list[str]:
        words = re.split(r"[,\n]", self.metadata.get(TRIGGERS, ""))
        return list(dict.fromkeys(filter(None, map(str.strip, words))))

    @property
    def is_playbook(self) -> bool:
        return self.metadata.get(KIND, "").lower() == PLAYBOOK

    @cached_property
    def steps(self) -> list[Step]:
        """Empty unless it is a playbook."""
        is_read = self.is_playbook and len(self.body) <= limits.SKILL_CHARS
        return find_steps(self.body) if is_read else []

    def problems(self) -> list[Problem]:
        return [*self._field_problems(), *self._file_problems()]

    def validated(self) -> Self:
        if problems := self.problems()[:_PROBLEMS_SHOWN]:
            message = "; ".join(f"{each.field}: {each.message}" for each in problems) + "."
            raise (TooLarge if any(p.too_large for p in problems) else InvalidArgument)(message)
        return self

    @cached_property
    def _head(self) -> str:
        fields = {name.replace("_", "-"): getattr(self, name) for name in TEXT_FIELDS}
        return frontmatter.render(fields | {"metadata": self.metadata})

    def _field_problems(self) -> Iterator[Problem]:
        if problem := name_problem(self.name):
            yield Problem("name", problem)
        if not self.description:
            yield Problem("description", "is required. Say what it does, and when to use it")
        for name, most in (
            ("description", DESCRIPTION_CHARS),
            ("compatibility", COMPATIBILITY_CHARS),
            ("body", limits.SKILL_CHARS),
        ):
            if (length := len(getattr(self, name))) > most:
                yield Problem(name, f"has {length:,} characters, and may have {most:,}", True)
        if not all(0 < len(key) <= KEY_CHARS for key in self.metadata):
            yield Problem("metadata", f"each key takes 1 to {KEY_CHARS} characters")
        if len(self._head) > limits.SKILL_HEAD_CHARS:
            most = limits.SKILL_HEAD_CHARS
            yield Problem("metadata", f"the front matter is over {most:,} characters", True)
        if self.is_playbook and not self.steps and len(self.body) <= limits.SKILL_CHARS:
            yield Problem("body", "a playbook needs steps. Write them as a numbered list")

    def _file_problems(self) -> Iterator[Problem]:
        size = len(self.skill_md.encode())
        for count, (path, data) in enumerate(self.extras.items(), 1):
            if problem := path_problem(path):
                yield Problem("files", f"{shown(path)} {problem}")
            if count > limits.SKILL_FILES:
                most = f"{limits.SKILL_FILES} extra files"
            elif (size := size + len(data)) > limits.SKILL_BYTES:
                most = f"{limits.SKILL_BYTES // 1024**2} MB"
            else:
                continue
            yield Problem("files", f"{shown(path)} takes the skill over {most}", True)
            return
        for path, other in clashes([SKILL_MD, *self.extras]):
            yield Problem("files", f"{shown(path)} clashes with {shown(other)}")


def clean(text: str) -> str:
    return tidy(_UNPRINTABLE.sub("", _LINE_BREAK.sub("\n", tidy(text))))


def as_text(data: bytes) -> str | None:
    """None for a file that is not UTF-8 text."""
    try:
        return None if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return None


def _text(name: str, fields: dict[str, Any]) -> str:
    value = fields.pop(name.replace("_", "-"), "")
    if name == "allowed_tools" and isinstance(value, list):
        return " ".join(map(_flat, value))
    if not isinstance(value, str) and name in ("name", "description"):
        raise InvalidArgument(f"{name}: must be text. Put it in quotes if it begins with [ or {{.")
    return _flat(value)


def _flat(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return ", ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
