"""The kinds of change that are made to a host's files. Each raises ValueError if it cannot be."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from fernery.setup import jsonc

NAME = "fernery"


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

    def made(self, text: str) -> str:
        keys = (self.section, NAME)
        return jsonc.put(
            text if text.strip() else "{}\n", keys, _kept(_at(text, keys)) | self.entry
        )

    def unmade(self, text: str, original: str) -> str:
        keys = (self.section, NAME)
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
