"""The memory tools. Importing a module registers its tools."""

from memory.tools import (
    adding,
    answers,
    changing,
    decisions,
    finding,
    graph,
    images,
    ingest,
    maintain,
    time,
    topics,
    transfer,
)

__all__ = [
    "adding",
    "answers",
    "changing",
    "decisions",
    "finding",
    "graph",
    "images",
    "ingest",
    "maintain",
    "time",
    "topics",
    "transfer",
]
