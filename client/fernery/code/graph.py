"""The questions that the graph answers."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from fernery.code.resolving import Resolver
from fernery.code.store import Call, File, Import, Symbol

_MOST_GUESSES = 3
"""A name that more definitions share says too little to be followed."""


class Edge(NamedTuple):
    call: Call
    caller: Symbol | None
    target: Symbol
    is_certain: bool


class Graph(Resolver):
    def file(self, path: str) -> File | None:
        row = self.database.execute("SELECT * FROM file WHERE path = ?", [path]).fetchone()
        return File(*row) if row else None

    def files(self) -> list[File]:
        return [File(*row) for row in self.database.execute("SELECT * FROM file ORDER BY path")]

    def path_of(self, held: Symbol | Call | Import) -> str:
        return self.modules.by_id(held.file).path

    def find(self, wanted: str) -> list[Symbol]:
        """By `name`, `Class.name`, or either after `path#`."""
        path, _, qualified = wanted.replace("::", ".").removeprefix("fn:").rpartition("#")
        found = [
            each
            for each in self.named(qualified.removesuffix("()").rpartition(".")[2])
            if f".{each.qualified}".endswith(f".{qualified.removesuffix('()')}")
            and f"/{self.path_of(each)}".endswith(f"/{path}" * bool(path))
        ]
        exact = [each for each in found if each.qualified == qualified] if path else []
        return list({(each.file, each.qualified): each for each in exact or found}.values())

    def search(self, words: str, most: int) -> list[Symbol]:
        """Those whose qualified name holds every word, the shortest first."""
        parts = words.lower().split()[:10]
        holds = " AND ".join(["instr(lower(owner || '.' || name), ?)"] * len(parts)) or "1"
        return self.select(f"WHERE {holds} ORDER BY length(name), id LIMIT ?", *parts, most)

    def around(self, file: File, line: int) -> Symbol | None:
        """The innermost definition that holds a line."""
        holding = [each for each in self.symbols_in(file.id) if each.line <= line <= each.last_line]
        return holding[-1] if holding else None

    def calls(self, where: str = "", *values: object) -> Iterator[Call]:
        return (Call(*row) for row in self.database.execute(f"SELECT * FROM call {where}", values))

    def callers(self, symbol: Symbol) -> list[Edge]:
        """The certain ones first."""
        renamed = "SELECT alias FROM import WHERE member = ?1"
        edges = []
        for call in self.calls(f"WHERE name = ?1 OR name IN ({renamed})", symbol.name):
            targets, is_certain = self.targets(call)
            if symbol in targets:
                edges.append(
                    Edge(
                        call, self.symbol(call.caller) if call.caller else None, symbol, is_certain
                    )
                )
        return sorted(
            edges, key=lambda each: (not each.is_certain, self.path_of(each.call), each.call.line)
        )

    def callees(self, symbol: Symbol) -> list[Edge]:
        edges: dict[int, Edge] = {}
        for call in self.calls(
            "WHERE file = ? AND caller = ? ORDER BY line", symbol.file, symbol.id
        ):
            targets, is_certain = self.targets(call)
            for target in targets if len(targets) <= _MOST_GUESSES else ():
                if target.id not in edges or is_certain > edges[target.id].is_certain:
                    edges[target.id] = Edge(call, symbol, target, is_certain)
        return sorted(edges.values(), key=lambda each: not each.is_certain)

    def way(self, start: Symbol, end: Symbol, *, guessing: bool) -> list[Edge] | None:
        """The shortest chain of calls."""
        reached: dict[int, list[Edge]] = {start.id: []}
        frontier = [start]
        for symbol in frontier:
            for edge in self.callees(symbol):
                if edge.target.id not in reached and (guessing or edge.is_certain):
                    reached[edge.target.id] = [*reached[symbol.id], edge]
                    frontier.append(edge.target)
            if end.id in reached:
                return reached[end.id]
        return None

    def dependents(self, file: File) -> list[File]:
        """The files that import it."""
        named = "tail IN (?1, ?2) OR member = ?1"
        rows = self.database.execute(
            f"SELECT * FROM import WHERE {named}", [file.tail, file.folder_tail]
        )
        found = {each.file for each in map(Import._make, rows) if file in self.files_of(each)}
        return sorted(map(self.modules.by_id, found - {file.id}), key=lambda each: each.path)

    def links(self) -> tuple[Counter[tuple[int, int]], Counter[int]]:
        """How strongly each file uses each other; and from how many files each symbol is called."""
        between, used = Counter[tuple[int, int]](), set[tuple[int, int]]()
        for file in self.files():
            between.update(
                {(file.id, t.id) for i in self.imports_in(file.id) for t in self.files_of(i)}
            )
        for call in self.calls():
            if isinstance(target := self.meaning(call), Symbol) and target.file != call.file:
                used.add((call.file, target.id))
        between.update((file, self.symbol(target).file) for file, target in used)
        return between, Counter(target for _, target in used)
