"""What a call means. It is worked out when asked, from scopes, imports and base classes."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import cast

from fernery.code.language import language_of
from fernery.code.modules import Modules
from fernery.code.store import Call, File, Import, Symbol

SELF, SUPER, UNKNOWN = "<self>", "<super>", "<unknown>"
"""Receivers that are no name: the object itself, its base, and any other expression."""

_DEEPEST = 8


class Outside:
    """Something that was imported from beyond the repository."""


OUTSIDE = Outside()
Meaning = Symbol | tuple[File, ...] | Outside | None
"""A definition, a module, something outside, or not known."""


class Resolver:
    """It remembers what it reads, so make one for each question."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database, self.modules = database, Modules(database)
        self.symbols_in, self.imports_in = cache(self._symbols_in), cache(self._imports_in)
        self.named, self._top = cache(self._named), cache(self._top_level)
        self._members, self.symbol = cache(self._members_in), cache(self._symbol)

    def select(self, where: str, *values: object) -> list[Symbol]:
        return [
            Symbol(*row) for row in self.database.execute(f"SELECT * FROM symbol {where}", values)
        ]

    def _symbol(self, symbol: int) -> Symbol:
        return self.select("WHERE id = ?", symbol)[0]

    def _symbols_in(self, file: int) -> list[Symbol]:
        return self.select("WHERE file = ? ORDER BY id", file)

    def _named(self, name: str) -> list[Symbol]:
        return self.select("WHERE name = ?", name)

    def _members_in(self, file: int) -> dict[tuple[str, str], Symbol]:
        """Of two with one name the later counts, as an implementation follows its overloads."""
        return {(each.owner, each.name): each for each in self.symbols_in(file)}

    def _imports_in(self, file: int) -> list[Import]:
        return [
            Import(*r) for r in self.database.execute("SELECT * FROM import WHERE file = ?", [file])
        ]

    def files_of(self, imported: Import) -> tuple[File, ...]:
        """Its member's own file if that is a module, and else its module's."""
        origin, find = self.modules.by_id(imported.file), self.modules.find
        is_member = imported.member not in ("", "*")
        inner = find(imported.module, origin, imported.member) if is_member else ()
        return inner or find(imported.module, origin)

    def targets(self, call: Call) -> tuple[list[Symbol], bool]:
        """What it may call, and whether that is certain rather than a match by name alone."""
        meaning, file = self.meaning(call), self.modules.by_id(call.file)
        if isinstance(meaning, Symbol):
            return [meaning], True
        if meaning is not None:
            return [], True
        is_plain = not call.receiver and not self._has_rule(file, "implicit-self")
        alike = [
            s for s in self.named(call.name) if self.modules.by_id(s.file).family == file.family
        ]
        return [each for each in alike if not (is_plain and each.kind == "method")], False

    def meaning(self, call: Call) -> Meaning:
        file = self.modules.by_id(call.file)
        caller = self.symbol(call.caller) if call.caller else None
        if call.receiver == UNKNOWN:
            return None
        if call.receiver in (SELF, SUPER):
            return self._own_method(file, caller, call.name, inherited=call.receiver == SUPER)
        return self.dotted(file, caller, ".".join(filter(None, [call.receiver, call.name])))

    def dotted(self, file: File, caller: Symbol | None, dotted: str, depth: int = 0) -> Meaning:
        first, *rest = dotted.split(".")
        meaning = self._in_scope(file, caller, first, depth)
        if not isinstance(meaning, Symbol):
            # `import a.b` gives this file the name `a.b`.
            for imported in self.imports_in(file.id):
                if "." in imported.alias and dotted.startswith(f"{imported.alias}."):
                    meaning = self.files_of(imported) or OUTSIDE
                    rest = dotted[len(imported.alias) + 1 :].split(".")
        if meaning is None and first in ("crate", "super") and rest:
            meaning, rest = (
                self.modules.find("::".join([first, *rest[:-1]]), file) or None,
                rest[-1:],
            )
        for name in rest:
            if isinstance(meaning, Symbol):
                meaning = self._method(meaning, name, depth) if meaning.kind == "class" else None
            elif isinstance(meaning, tuple):
                meaning = self._inside(cast(tuple[File, ...], meaning), name, depth)
        return meaning

    def _in_scope(self, file: File, caller: Symbol | None, name: str, depth: int) -> Meaning:
        scope = caller.qualified if caller else ""
        while scope:
            inner = self._members(file.id).get((scope, name))
            if inner and inner.kind != "method":
                return inner
            scope = scope.rpartition(".")[0]
        implied = self._has_rule(file, "implicit-self") and self._own_method(file, caller, name)
        if found := implied or self._top(file, name, depth):
            return found
        near = self.modules.neighbours(file) if self._has_rule(file, "neighbours") else []
        return self._first(near, "", name)

    def _top_level(self, file: File, name: str, depth: int) -> Meaning:
        if own := self._members(file.id).get(("", name)):
            return own
        imports = self.imports_in(file.id) if depth < _DEEPEST else []
        for imported in imports:
            if imported.alias == name:
                return self._imported(imported, depth + 1)
        for imported in imports:
            for each in self.files_of(imported) if imported.member == "*" else ():
                if isinstance(found := self._top(each, name, depth + 1), Symbol):
                    return found
        return None

    def _imported(self, imported: Import, depth: int) -> Meaning:
        origin = self.modules.by_id(imported.file)
        whole = self.modules.find(imported.module, origin)
        if not imported.member:
            return whole or OUTSIDE
        found = self._inside(whole, imported.member, depth) if origin not in whole else None
        inner = self.modules.find(imported.module, origin, imported.member)
        return found or inner or (None if whole or "::" in imported.module else OUTSIDE)

    def _inside(self, files: Sequence[File], name: str, depth: int) -> Meaning:
        for each in files:
            if found := self._top(each, name, depth + 1):
                return found
        return self.modules.within(files[0], name) or None if files else None

    def _own_method(
        self, file: File, caller: Symbol | None, name: str, *, inherited: bool = False
    ) -> Symbol | None:
        while caller and caller.kind == "function":
            caller = self._members(file.id).get(_split(caller.owner))
        if caller is None:
            return None
        owner = caller.owner if caller.kind == "method" else caller.qualified
        kind = self._members(file.id).get(_split(owner)) or self.dotted(file, None, owner, 1)
        own = None if inherited else self._members(file.id).get((owner, name))
        if own or not isinstance(kind, Symbol):
            return own
        return self._method(kind, name, 0, inherited=inherited)

    def _method(
        self, kind: Symbol, name: str, depth: int, *, inherited: bool = False
    ) -> Symbol | None:
        for each in list(self._ancestry(kind, depth))[inherited:]:
            if each is None:
                return None  # A base from elsewhere comes first, and may have it.
            file = self.modules.by_id(each.file)
            is_spread = self._has_rule(file, "neighbours") or self._has_rule(file, "includes")
            homes = [file, *(self.modules.neighbours(file) if is_spread else ())]
            if found := self._first(homes, each.qualified, name):
                return found
        return None

    def _ancestry(self, kind: Symbol, depth: int) -> Iterator[Symbol | None]:
        """Left to right, with a base that several share after all of them."""
        line: list[Symbol | None] = [kind]
        for base in kind.bases.split() if depth < _DEEPEST else ():
            found = self.dotted(self.modules.by_id(kind.file), None, base, depth + 1)
            is_known = isinstance(found, Symbol) and found != kind
            line += self._ancestry(cast(Symbol, found), depth + 1) if is_known else [None]
        return (e for n, e in enumerate(line) if e is None or e not in line[n + 1 :])

    def _first(self, files: Iterable[File], owner: str, name: str) -> Symbol | None:
        return next(
            filter(None, (self._members(each.id).get((owner, name)) for each in files)), None
        )

    def _has_rule(self, file: File, rule: str) -> bool:
        return bool((language := language_of(file.path)) and rule in language.rules)


def _split(qualified: str) -> tuple[str, str]:
    owner, _, name = qualified.rpartition(".")
    return owner, name
