"""The memory tools. Importing a module registers its tools."""

from memory.tools import adding, changing, finding

__all__ = ["adding", "changing", "finding"]
