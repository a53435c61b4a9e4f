"""A word from the code graph, where it may spare the agent a search or a mistake."""

import re
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from fernery.companion.moment import Moment

if TYPE_CHECKING:
    from fernery.code.graph import Graph

LARGE_LINES = 400
_NAMED = 5
_EACH_KIND = 10
_SOUGHT = re.compile(r"(?:\\b|(?:def|class|fn|func|function) )?([A-Za-z_]\w{3,})(?:\\b|\\?\()?")


def offer(moment: Moment, response: dict[str, Any]) -> None:
    """Each is given once in a context, and only so many of a kind."""
    kind, subject = _occasion(moment, response)
    said = moment.session.said
    if not subject or f"{kind} {subject}" in said or not moment.repository.graph_file.exists():
        return
    if sum(each.startswith(f"{kind} ") for each in said) >= _EACH_KIND:
        return
    import sqlite3

    from fernery.code.graph import Graph
    from fernery.code.store import open_for_reading

    with suppress(sqlite3.Error):
        if database := open_for_reading(moment.repository.graph_file):
            with closing(database):
                hint = {"read": _large, "search": _defined, "edit": _used}[kind](
                    Graph(database), subject
                )
            if hint and moment.session.is_first(f"{kind} {subject}"):
                moment.remark("code graph", hint)


def _occasion(moment: Moment, response: dict[str, Any]) -> tuple[str, str | None]:
    given = moment.given
    if moment.tool == "Read":
        is_large = (response.get("file") or {}).get("numLines", 0) >= LARGE_LINES
        return "read", moment.repository.inside(given["file_path"]) if is_large else None
    if "file_path" in given:
        return "edit", moment.repository.inside(given["file_path"])
    patterns = [given.get("pattern", "")] * (moment.tool == "Grep")
    if moment.tool == "Bash":
        from fernery import commands

        if commands.kind_of(given["command"]) == "grep":
            words = commands.main_words(given["command"])[1:]
            patterns = [each for each in words if each[0] != "-" and each != "grep"][:1]
    found = _SOUGHT.fullmatch("".join(patterns))
    return "search", found[1] if found else None


def _large(graph: "Graph", path: str) -> str | None:
    if (file := graph.file(path)) and (count := len(graph.symbols_in(file.id))):
        return (
            f"{path} has {file.lines} lines and {count} definitions. For a file of this size, "
            "code_skeleton lists them with their lines, so that you can read only those you need."
        )
    return None


def _defined(graph: "Graph", name: str) -> str | None:
    found = graph.find(name)
    if not 0 < len(found) <= _NAMED:
        return None
    places = ", ".join(f"{graph.path_of(each)}:{each.line}" for each in found)
    return f"{name} is defined at {places}. code_graph gives its callers and callees."


def _used(graph: "Graph", path: str) -> str | None:
    file = graph.file(path)
    if not (users := graph.dependents(file) if file else []):
        return None
    more = f" and {len(users) - _NAMED} more" * (len(users) > _NAMED)
    return f"{path} is imported by {', '.join(each.path for each in users[:_NAMED])}{more}."
