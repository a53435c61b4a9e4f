"""The process in which Graphviz runs: DOT on stdin, SVG on stdout, its complaints on stderr."""

import ctypes
import resource
import sys
from contextlib import suppress
from typing import Any

from pygraphviz import _graphviz, graphviz

_GRAPH, _NODE, _EDGE = range(3)


def main(seconds: int, memory_bytes: int) -> int:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))  # Holds if the parent dies.
    with suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))
    context = _context()
    try:
        graph = graphviz.agread(sys.stdin.buffer, None)
    except ValueError:
        return 1
    # Parsing opens nothing. From here on nothing can be opened, neither file nor socket,
    # whichever attribute asks for it.
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, 0))
    for kind in (_GRAPH, _NODE, _EDGE):
        with suppress(KeyError):
            graphviz.agattr(graph, kind, b"fontname", None)
            continue
        graphviz.agattr(graph, kind, b"fontname", b"Helvetica")
    if graphviz.gvLayout(context, graph, b"dot"):
        return 1
    failed, picture = graphviz.gvRenderData(context, graph, b"svg")
    sys.stdout.buffer.write(picture)
    return int(failed)


def _context() -> Any:
    """With no plugin for fonts or images: text is measured from Graphviz's own tables, so a
    server with no fonts draws the same picture."""
    context = graphviz.gvContext()
    library = ctypes.CDLL(_graphviz.__file__)
    for name in ("core", "dot_layout", "neato_layout"):
        library.gvAddLibrary(ctypes.c_void_p(int(context)), library[f"gvplugin_{name}_LTX_library"])
    return context


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
