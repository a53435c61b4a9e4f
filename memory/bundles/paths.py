"""File names but never paths: what leaves the server says nothing of anyone's folders."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from core.uploads import file_name

_FILE_URL = re.compile(r"file:[\\/]", re.IGNORECASE)
# From a root, a home, a drive or this folder, perhaps after a label as in "git:/srv/app".
_ROOTED = re.compile(r"(\w{2,}:)?(/(?!/)|\\|[A-Za-z]:[\\/]|(~[\w.-]*|\.\.?)[\\/])|//")
# "notes/a.md" and "notes\a" are paths; "slack/general" and "example.com/a.html" are not.
_RELATIVE = re.compile(r"(?![\w-]+(\.[\w-]+)+/)[^:]*(\\[^:]*|/[^:/]*\.[A-Za-z]\w{0,7})")
_TOP_FOLDERS = re.compile(r"[\\/]*([^\\/]+[\\/]+){1,2}")
_NUMBER = re.compile(r" \(\d+\)")
_LABELS = ("title", "thread", "url", "external_id", "key", "tags", "metadata", "options")


def is_path(source: str) -> bool:
    return bool(_FILE_URL.match(source) or _ROOTED.match(source) or _RELATIVE.fullmatch(source))


def unnumbered(name: str | None) -> str | None:
    """A name without the number that made it distinct, which may differ between exports."""
    return name and _NUMBER.sub("", name)


def distinct_name(name: str, taken: dict[str, int]) -> str:
    """The name, or else "name (2).ext". It is added to `taken`, in which case is ignored."""
    suffix, chosen = PurePosixPath(name).suffix, name
    while chosen.casefold() in taken:
        taken[name.casefold()] += 1
        chosen = f"{name.removesuffix(suffix)} ({taken[name.casefold()]}){suffix}"
    taken[chosen.casefold()] = 1
    return chosen


class FileNames:
    """Gives each source that is a path a file name of its own, first come first served."""

    def __init__(self, sources: Iterable[str]) -> None:
        sources = dict.fromkeys(sources)
        taken = {source.casefold(): 1 for source in sources if not is_path(source)}
        self._names = {
            source: distinct_name(_last_part(source), taken) for source in filter(is_path, sources)
        }

    def of(self, source: str) -> str:
        return self._names.get(source, source)

    def hide(self, fields: Mapping[str, Any], *sources: str | None) -> dict[str, Any]:
        """A memory's fields without the folder of its source, or of these others that it had."""
        paths = [each for each in (fields.get("source"), *sources) if each in self._names]
        hidden = {name: self._hide(fields[name], paths) for name in _LABELS if fields.get(name)}
        if fields.get("source"):
            hidden["source"] = self.of(fields["source"])
        return {**fields, **hidden}

    def _hide(self, value: Any, paths: list[Any]) -> Any:
        if isinstance(value, list):
            return [self._hide(each, paths) for each in value]
        if isinstance(value, dict):
            return {name: self._hide(each, paths) for name, each in value.items()}
        if not isinstance(value, str) or not ("/" in value or "\\" in value):
            return value
        if value in self._names:
            return self._names[value]
        if _FILE_URL.match(value):
            return _last_part(value)
        for path in paths:
            value = _without_folders(value, path, self._names[path])
        return value


def _last_part(path: str) -> str:
    return file_name(unquote(path) if _FILE_URL.match(path) else path)


def _without_folders(value: str, path: str, name: str) -> str:
    if _FILE_URL.match(path):
        path = unquote(re.sub(r"^....:(//[^/]*)?(/(?=[A-Za-z]:))?", "", path))
    if re.match(r"https?://", value, re.IGNORECASE):
        return value
    if path.endswith((f"/{value}", f"\\{value}")):
        return name
    value = value.replace(path, name)
    top = _TOP_FOLDERS.match(path)
    if not (top and _ROOTED.match(path)):
        return value
    if path.startswith(value) and len(value) >= top.end() - 1:
        return "."
    folder = path[: max(path.rfind("/"), path.rfind("\\")) + 1]
    value = value.replace(folder, "")
    return file_name(value) if value.startswith(top[0]) else value
