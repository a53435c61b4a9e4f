"""The memory tools. Importing a module registers its tools."""

from memory.tools import adding, changing, decisions, finding, images, ingest, time, transfer

__all__ = ["adding", "changing", "decisions", "finding", "images", "ingest", "time", "transfer"]
