"""The kinds of change that are made to a host's files. Each raises ValueError if it cannot be."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from fernery.setup import jsonc

NAME = "fernery"
MARK = "`fernery init` wrote this file"

_OUR_HOOK = re.compile(r"\bfernery(?: --\S+ .+)? hook\b")


@dataclass(frozen=True, slots=True)
class Edit:
    path: Path

    def made(self, text: str) -> str:
        raise NotImplementedError

    def unmade(self, text: str, original: str) -> str:
        """`original` is the file before the first `init`, whose own entry is put back."""
        raise NotImplementedError


def _at(text: str, keys: jsonc.Keys) -> Any:
    value = jsonc.parse(text).value if text.strip() else None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _kept(before: Any) -> dict[str, Any]:
    """What a person added to a command's entry, such as a time-out, outlasts another `init`."""
    return dict(before) if isinstance(before, Mapping) and "command" in before else {}


@dataclass(frozen=True, slots=True)
class JsonServer(Edit):
    section: str
    entry: dict[str, Any]
    name: str = NAME

    def made(self, text: str) -> str:
        keys = (self.section, self.name)
        return jsonc.put(
            text if text.strip() else "{}\n", keys, _kept(_at(text, keys)) | self.entry
        )

    def unmade(self, text: str, original: str) -> str:
        keys = (self.section, self.name)
        if (theirs := _at(original, keys)) is not None:
            return jsonc.put(text, keys, theirs)
        return jsonc.remove(text, keys) if _kept(_at(text, keys)) else text


@dataclass(frozen=True, slots=True)
class TomlServer(Edit):
    section: str
    entry: dict[str, Any]

    def made(self, text: str) -> str:
        return self._with(text, _kept(self._entry_in(text)) | self.entry)

    def unmade(self, text: str, original: str) -> str:
        is_ours = _kept(self._entry_in(text))
        return self._with(text, self._entry_in(original)) if is_ours else text

    def _entry_in(self, text: str) -> Any:
        try:
            servers = tomlkit.parse(text).unwrap().get(self.section, {})
        except TOMLKitError as error:
            raise ValueError(f"it is not valid TOML: {error}") from None
        if not isinstance(servers, dict):
            raise ValueError(f"{self.section} is not a table")
        return servers.get(NAME)

    def _with(self, text: str, entry: dict[str, Any] | None) -> str:
        if (before := self._entry_in(text)) == entry:
            return text
        is_crlf = "\r\n" in text
        document: Any = tomlkit.parse(text.replace("\r\n", "\n"))
        if self.section not in document:
            document[self.section] = tomlkit.table(is_super_table=True)
        if entry is None:
            del document[self.section][NAME]
        elif isinstance(before, dict) and before.keys() <= entry.keys():
            document[self.section][NAME].update(
                {k: v for k, v in entry.items() if before.get(k) != v}
            )
        else:
            document[self.section][NAME] = entry
        changed = tomlkit.dumps(document)
        if self._entry_in(changed) != entry:
            raise ValueError(f"{self.section} is written in a way that cannot be added to")
        return changed.replace("\n", "\r\n") if is_crlf else changed


@dataclass(frozen=True, slots=True)
class Together(Edit):
    """Several changes to one file, shown and taken back as one."""

    edits: tuple[Edit, ...]

    def made(self, text: str) -> str:
        for edit in self.edits:
            text = edit.made(text)
        return text

    def unmade(self, text: str, original: str) -> str:
        for edit in self.edits:
            text = edit.unmade(text, original)
        return text


@dataclass(frozen=True, slots=True)
class Hooks(Edit):
    """Claude Code's. A person's own stay where they are, even in a group with ours."""

    command: str
    matchers: dict[str, str]
    """By event, the tools that it is for."""

    def made(self, text: str) -> str:
        text = text if text.strip() else "{}\n"
        for event, matcher in self.matchers.items():
            if places := self._ours(text, event):
                text = jsonc.put(text, (*places[0], "command"), self.command)
            else:
                hooks = [{"type": "command", "command": self.command, "timeout": 5}]
                group = ({"matcher": matcher} if matcher else {}) | {"hooks": hooks}
                text = jsonc.put(text, ("hooks", event, len(self._groups(text, event))), group)
        return text

    def unmade(self, text: str, original: str) -> str:
        for event in self.matchers:
            for keys in reversed(self._ours(text, event)):
                groups = self._groups(text, event)
                is_alone = len(groups[int(keys[2])]["hooks"]) == 1
                text = jsonc.remove(text, keys[: 2 + (len(groups) > 1)] if is_alone else keys)
        is_left_empty = _at(text, ("hooks",)) == {} and _at(original, ("hooks",)) is None
        return jsonc.remove(text, ("hooks",)) if is_left_empty else text

    def _groups(self, text: str, event: str) -> list[Any]:
        groups = _at(text, ("hooks", event)) or []
        if not isinstance(groups, list):
            raise ValueError(f"hooks.{event} is not a list")
        return groups

    def _ours(self, text: str, event: str) -> list[jsonc.Keys]:
        return [
            ("hooks", event, number, "hooks", place)
            for number, group in enumerate(self._groups(text, event))
            if isinstance(group, dict) and isinstance(group.get("hooks"), list)
            for place, hook in enumerate(group["hooks"])
            if isinstance(hook, dict) and _OUR_HOOK.search(str(hook.get("command")))
        ]


@dataclass(frozen=True, slots=True)
class OwnFile(Edit):
    """Without our mark it is a person's, and is left as it is. Empty content removes it."""

    content: str

    def made(self, text: str) -> str:
        return self.content if MARK in text or not text.strip() else text

    def unmade(self, text: str, original: str) -> str:
        return "" if MARK in text else text
