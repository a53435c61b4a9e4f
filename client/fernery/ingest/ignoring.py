"""What .gitignore files leave out."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from pathspec import GitIgnoreSpec


class _Rule(NamedTuple):
    base: str
    """The folder that it speaks of, with a slash at the end."""
    regex: re.Pattern[str]
    ignores: bool
    only_folders: bool

    def names(self, path: str, *, is_folder: bool) -> bool:
        """pathspec also matches what lies in a matched folder, where Git weighs each level anew."""
        match = self.regex.search(path.removeprefix(self.base))
        return bool(match and not match.lastgroup and (is_folder or not self.only_folders))


@dataclass(frozen=True)
class Ignored:
    """The rules in force in one folder. The last that names a path decides."""

    rules: tuple[_Rule, ...] = ()

    @classmethod
    def above(cls, folder: Path) -> Self:
        """Those that a folder inherits from the repository around it."""
        ignored = cls()
        line = [folder, *folder.parents]
        top = next((n for n, each in enumerate(line) if os.path.lexists(each / ".git")), 0)
        for depth in range(top, 0, -1):
            ignored = ignored.inside(line[depth])
            # A folder that was asked for by name is read even if the repository ignores it.
            if ignored.has(line[depth - 1], is_folder=True):
                return cls()
        return ignored

    def inside(self, folder: Path) -> Self:
        files = (folder / ".git/info/exclude", folder / ".gitignore")
        return type(self)((*self.rules, *(rule for f in files for rule in _rules(f, folder))))

    def has(self, path: Path, *, is_folder: bool) -> bool:
        name = path.as_posix()
        naming = (rule for rule in reversed(self.rules) if rule.names(name, is_folder=is_folder))
        return next((rule.ignores for rule in naming), False)


def _rules(file: Path, folder: Path) -> Iterator[_Rule]:
    lines = []
    with suppress(OSError):
        if file.is_file():
            lines = file.read_text("utf-8-sig", "surrogateescape").splitlines()
    base = folder.as_posix().rstrip("/") + "/"
    for line in lines:
        only_folders = line.rstrip().endswith("/")
        wanted = line.rstrip().removesuffix("/") if only_folders else line
        with suppress(ValueError, re.error):  # Git passes over a line that makes no sense
            for pattern in GitIgnoreSpec.from_lines([wanted]).patterns:
                if pattern.include is not None and pattern.regex:
                    yield _Rule(base, pattern.regex, pattern.include, only_folders)
