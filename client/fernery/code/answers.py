"""The graph's answers, in few words, for a model."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator

from fernery.code.graph import Edge, Graph
from fernery.code.store import File, Symbol

GUESS = " (guess)"


class Unanswerable(Exception):
    """Its message says what to ask instead."""


class Answers:
    def __init__(self, graph: Graph, limit: int) -> None:
        self._graph, self._limit = graph, limit

    def callers(self, target: str) -> Iterator[str]:
        symbol = self._symbol(target)
        edges = self._graph.callers(symbol)
        certain = sum(edge.is_certain for edge in edges)
        guessed = len(edges) - certain
        yield f"{self._named(symbol)}: {certain} calls, and {guessed} matched by name only"
        yield from self._some(map(self._site, edges))

    def callees(self, target: str) -> Iterator[str]:
        symbol = self._symbol(target)
        edges = self._graph.callees(symbol)
        yield f"{self._named(symbol)} calls {len(edges)} of the repository's definitions"
        yield from self._some(self._named(e.target) + GUESS * (not e.is_certain) for e in edges)

    def chain(self, target: str, depth: int, *, upward: bool) -> Iterator[str]:
        """A tree. A guess is shown, and not followed."""
        seen = set()

        def below(symbol: Symbol, level: int) -> Iterator[str]:
            seen.add(symbol.id)
            edges = self._graph.callers(symbol) if upward else self._graph.callees(symbol)
            ends = {(e.caller if upward else e.target): e.is_certain for e in reversed(edges)}
            for end, is_certain in sorted(ends.items(), key=lambda pair: not pair[1]):
                if end and (is_certain or level == 1):
                    yield "  " * level + self._named(end) + GUESS * (not is_certain)
                    if is_certain and level < depth and end.id not in seen:
                        yield from below(end, level + 1)

        symbol = self._symbol(target)
        yield f"{self._named(symbol)} {'is called by' if upward else 'calls'}:"
        yield from self._some(below(symbol, 1))

    def path(self, target: str, to: str) -> Iterator[str]:
        start, end = self._symbol(target), self._symbol(to)
        edges = self._graph.way(start, end, guessing=False) or self._graph.way(
            start, end, guessing=True
        )
        yield self._named(start) + " has no chain of calls that leads there." * (edges is None)
        for edge in edges or ():
            yield f"-> {self._named(edge.target)}, at line {edge.call.line}" + GUESS * (
                not edge.is_certain
            )

    def imports(self, target: str) -> Iterator[str]:
        file, outside = self._file(target), set()
        inside: set[str] = set()
        for imported in self._graph.imports_in(file.id):
            found = self._graph.files_of(imported)
            inside.update(each.path for each in found)
            outside.update([] if found else [imported.module])
        yield f"{file.path} imports {len(inside)} of the repository's files"
        yield from self._some(sorted(inside))
        yield from [f"From elsewhere: {', '.join(sorted(outside))}"] * bool(outside)

    def dependents(self, target: str) -> Iterator[str]:
        file = self._file(target)
        found = self._graph.dependents(file)
        yield f"{len(found)} files import {file.path}"
        yield from self._some(each.path for each in found)

    def search(self, target: str) -> Iterator[str]:
        found = self._graph.search(target, 1_000)
        yield from self._some(f"{self._named(each)}  {each.signature}" for each in found)
        yield from ["No definition has such a name."] * (not found)

    def explain(self, target: str) -> Iterator[str]:
        brief = Answers(self._graph, min(self._limit, 8))
        if self._graph.file(target):
            yield from (*brief.imports(target), *brief.dependents(target))
            return
        symbol = self._symbol(target)
        yield f"{symbol.kind} {self._named(symbol)}-{symbol.last_line}: {symbol.signature}"
        members = [
            s.name for s in self._graph.symbols_in(symbol.file) if s.owner == symbol.qualified
        ]
        yield from [f"Holds: {', '.join(members[:60])}"] * bool(members)
        yield from (*brief.callers(target), *brief.callees(target))

    def communities(self) -> Iterator[str]:
        """Files that use each other more than they use the rest."""
        import networkx

        network = networkx.Graph()
        for (one, other), weight in sorted(self._graph.links()[0].items()):
            if one != other:
                before = network.get_edge_data(one, other, {"weight": 0})["weight"]
                network.add_edge(one, other, weight=before + weight)
        groups = networkx.community.louvain_communities(network, seed=0) if network else []
        yield f"{len(groups)} groups of files"
        lines = []
        for group in sorted(groups, key=len, reverse=True):
            central = sorted(group, key=lambda file: -network.degree(file, "weight"))
            paths = [self._graph.modules.by_id(file).path for file in central]
            folders = Counter(posixpath.dirname(path) or "." for path in paths).most_common(3)
            where = ", ".join(name for name, _ in folders)
            lines.append(f"{len(paths)} files, mostly in {where}; around {', '.join(paths[:3])}")
        yield from self._some(lines)

    def hubs(self) -> Iterator[str]:
        between, called = self._graph.links()
        yield "Called from the most files:"
        for symbol, count in called.most_common(self._limit // 2 or 1):
            yield f"{count} {self._named(self._graph.symbol(symbol))}"
        yield "Used by the most files:"
        for file, count in Counter(b for a, b in between if a != b).most_common(
            self._limit // 2 or 1
        ):
            yield f"{count} {self._graph.modules.by_id(file).path}"

    def skeleton(self, target: str) -> Iterator[str]:
        file = self._file(target)
        yield f"{file.path}, {file.lines} lines"
        modules = dict.fromkeys(each.module for each in self._graph.imports_in(file.id))
        yield from [f"Imports: {', '.join(modules)}"] * bool(modules)
        yield from self._some(
            f"{'  ' * each.qualified.count('.')}{each.line}-{each.last_line} {each.signature}"
            for each in self._graph.symbols_in(file.id)
        )

    def _some(self, lines: Iterable[str]) -> Iterator[str]:
        every = list(lines)
        yield from every[: self._limit]
        if len(every) > self._limit:
            yield f"({len(every) - self._limit} more: raise `limit`)"

    def _named(self, symbol: Symbol) -> str:
        return f"{symbol.qualified} {self._graph.path_of(symbol)}:{symbol.line}"

    def _site(self, edge: Edge) -> str:
        within = f" in {edge.caller.qualified}" if edge.caller else ""
        return f"{self._graph.path_of(edge.call)}:{edge.call.line}{within}" + GUESS * (
            not edge.is_certain
        )

    def _symbol(self, wanted: str) -> Symbol:
        found = self._graph.find(wanted)
        if len(found) == 1:
            return found[0]
        near = found or self._graph.search(wanted.rpartition("#")[2], 8)
        names = [f"{self._graph.path_of(each)}#{each.qualified}" for each in near[:20]]
        problem = (
            f"{len(found)} definitions have that name" if found else "No definition has that name"
        )
        raise Unanswerable("\n".join([problem + ". Give one of:" * bool(names), *names]))

    def _file(self, wanted: str) -> File:
        if file := self._graph.file(wanted):
            return file
        found = [each for each in self._graph.files() if each.path.endswith(f"/{wanted}")]
        if len(found) == 1:
            return found[0]
        if found:
            raise Unanswerable("\n".join(["Give one of:", *(each.path for each in found[:20])]))
        raise Unanswerable(
            f"The graph has no file {wanted[:200]!r}. It holds the repository's source files of up "
            "to 1 MB that Git does not ignore."
        )
