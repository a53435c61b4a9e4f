"""Which files an import names."""

import posixpath
import re
import sqlite3
from functools import cache

from fernery.code.language import Language, language_of
from fernery.code.store import File


def module_of(path: str, language: Language) -> str:
    stem = path.rpartition(".")[0]
    folder, _, name = stem.rpartition("/")
    return folder if name in language.indexes else stem


def parts_of(module: str, path: str, language: Language) -> tuple[bool, list[str]]:
    """Whether it is a path from the repository's top, or only the end of one; and its parts."""
    folder = path.rpartition("/")[0]
    is_a_path = not language.rules.isdisjoint(("paths", "includes")) and "\\" not in module
    if is_a_path or "/" in module:
        # What comes from a variable or an alias is unknown, but the rest may be enough.
        name = re.sub(r"^(?:.*\$[^/]*|[@~])?/", "", module)
        name = module_of(name, own) if (own := language_of(name)) else name
        is_whole = name.startswith(".")
        whole = posixpath.normpath(posixpath.join(folder, name)) if is_whole else name
        parts = [each for each in whole.split("/") if each not in ("", ".")]
        return is_whole, parts[:-1] if parts[-1:] and parts[-1] in language.indexes else parts
    parts = [each for each in re.split(r"\.|::|\\", module) if each]
    if dots := len(module) - len(module.lstrip(".")):
        above = folder.split("/") if folder else []
        return True, above[: max(len(above) - dots + 1, 0)] + parts
    if parts[:1] in (["self"], ["super"]):
        own_parts = module_of(path, language).split("/")
        named = [each for each in parts if each not in ("self", "super")]
        return True, own_parts[: len(own_parts) - parts.count("super")] + named
    if parts[:1] == ["crate"] and "src" in (above := folder.split("/")):
        return True, above[: len(above) - above[::-1].index("src")] + parts[1:]
    return False, parts


class Modules:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._having = cache(self._select)
        self.find = cache(self._find)

    def _select(self, column: str, value: object) -> list[File]:
        rows = self._database.execute(
            f"SELECT * FROM file WHERE {column} = ? ORDER BY path", [value]
        )
        return [File(*row) for row in rows]

    def by_id(self, file: int) -> File:
        return self._having("id", file)[0]

    def neighbours(self, file: File) -> list[File]:
        return [each for each in self._having("folder", file.folder) if each.family == file.family]

    def within(self, package: File, name: str) -> tuple[File, ...]:
        found = self._having("tail", name)
        return tuple(
            e for e in found if (e.module, e.family) == (f"{package.module}/{name}", package.family)
        )

    def _find(self, module: str, origin: File, member: str = "") -> tuple[File, ...]:
        """With `member`, the module of that name inside it. Nothing, if it is not in the graph."""
        if (language := language_of(origin.path)) is None:
            return ()
        is_whole, parts = parts_of(module, origin.path, language)
        parts = parts + [member] * bool(member)
        name, tail = "/".join(parts), "".join(parts[-1:])
        if "folders" not in language.rules:
            found = [each for each in self._having("tail", tail) if each.family == origin.family]
            if named := self._named(found, name, is_whole, origin, language):
                return named
        if "folders" in language.rules or "neighbours" in language.rules:
            return self._in_folder(parts, origin)
        return ()

    def _named(
        self, found: list[File], name: str, is_whole: bool, origin: File, language: Language
    ) -> tuple[File, ...]:
        if is_whole:
            return tuple(each for each in found if each.module == name)
        if "paths" in language.rules and "/" not in name:
            return ()  # A bare name is an installed package.
        fitting = [each for each in found if f"/{each.module}".endswith(f"/{name}")]
        if "packages" in language.rules:
            fitting = [e for e in fitting if not self._is_package(e.module[: -len(name) - 1])]
        elif not fitting and "neighbours" in language.rules and name.count("/"):
            # A namespace's first part is often not its folder's name.
            return self._named(found, name.partition("/")[2], False, origin, language)
        nearest = max(fitting, key=lambda e: _shared(e.path, origin.path), default=None)
        return tuple(each for each in fitting if nearest and each.module == nearest.module)

    def _is_package(self, folder: str) -> bool:
        return bool(folder) and any(
            each.module == folder for each in self._having("folder", folder)
        )

    def _in_folder(self, parts: list[str], origin: File) -> tuple[File, ...]:
        name = "/" + "/".join(parts)
        fitting = [
            each
            for each in self._having("folder_tail", "".join(parts[-1:]))
            if each.family == origin.family
            and len(parts) > 1
            and (name.endswith(f"/{each.folder}") or f"/{each.folder}".endswith(name))
        ]
        longest = max((each.folder for each in fitting), key=len, default=None)
        return tuple(each for each in fitting if each.folder == longest)


def _shared(one: str, other: str) -> int:
    return len(posixpath.commonpath([one, other]))
