"""What `file:`, `fn:` and `commit:` point at, as digests. The code itself is never sent."""

import re
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from fernery.code.language import language_of
from fernery.companion.repository import Repository, digest

if TYPE_CHECKING:
    from fernery.code.parsing import Definition

GONE = ""
_FILE_BYTES = 20 * 1024**2
_MOST = 30
_NAME_CHARS = 255


class Code:
    """The repository's files as they are now."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._read, self._definitions = cache(self._bytes_of), cache(self._definitions_in)

    def digests(self, names: Iterable[str]) -> dict[str, str]:
        """One that cannot be judged here, for want of a grammar or of Git, is left out."""
        found = {name: self._digest(*name.split(":", 1)) for name in names}
        return {name: value for name, value in found.items() if value is not None}

    def anchors_of(self, edits: Mapping[str, list[str]]) -> list[str]:
        """The functions that hold the new texts, or the file where one is in none."""
        names = []
        for path, texts in edits.items():
            holders = [self._holder(path, text) for text in texts] or [None]
            names += [f"fn:{path}#{each}" if each else f"file:{path}" for each in holders]
        return [name for name in dict.fromkeys(names) if len(name) <= _NAME_CHARS][:_MOST]

    def head(self) -> list[str]:
        return [f"commit:{found[:12]}"] if (found := self._git("rev-parse", "HEAD")) else []

    def _digest(self, kind: str, target: str) -> str | None:
        if kind == "commit":
            is_hash = re.fullmatch(r"[0-9a-fA-F]{4,64}", target) and self._repository.is_git
            # Another clone may not have fetched it, so its absence proves nothing.
            return "known" if is_hash and self._git("cat-file", "-t", target) == "commit" else None
        if kind == "file":
            content = self._read(target)
            return GONE if content is None else digest(b"\n".join(content.splitlines()))
        path, _, name = target.rpartition("#")
        path = path or self._only_home_of(name)
        if not path or (definitions := self._definitions(path)) is None:
            return None
        named = [each for each in definitions if f".{each.qualified}".endswith(f".{name}")]
        exact = [each for each in named if each.qualified == name] or named
        return digest(" ".join(each.digest for each in exact)) if exact else GONE

    def _only_home_of(self, name: str) -> str:
        from fernery.code.graph import Graph
        from fernery.code.store import open_for_reading

        if not (database := open_for_reading(self._repository.graph_file)):
            return ""
        found = (graph := Graph(database)).find(name)
        path = graph.path_of(found[0]) if len(found) == 1 else ""
        database.close()
        return path

    def _holder(self, path: str, text: str) -> str | None:
        content = b"\n".join((self._read(path) or b"").splitlines())
        wanted = b"\n".join(text.strip().encode(errors="replace").splitlines())
        if not wanted or content.count(wanted) != 1:
            return None
        line = content.count(b"\n", 0, content.index(wanted)) + 1
        holding = [d for d in self._definitions(path) or () if d.line <= line <= d.last_line]
        return max(holding, key=lambda each: each.line).qualified if holding else None

    def _bytes_of(self, path: str) -> bytes | None:
        inside = self._repository.inside(path)
        with suppress(OSError):
            if inside and (file := self._repository.root / inside).is_file():
                with file.open("rb") as opened:
                    return opened.read(_FILE_BYTES)
        return None

    def _definitions_in(self, path: str) -> "list[Definition] | None":
        with suppress(ImportError):
            from fernery.code.parsing import parse

            if language := language_of(path):
                return list(parse(self._read(path) or b"", language).definitions)
        return None

    def _git(self, *words: str) -> str:
        with suppress(OSError, subprocess.SubprocessError):
            ran = subprocess.run(
                ["git", *words],
                cwd=self._repository.root,
                capture_output=True,
                text=True,
                timeout=10,
            )
            return "" if ran.returncode else ran.stdout.strip()
        return ""
