"""Importing a module here registers its tools."""

from agents_app.tools import asking, offers

__all__ = ["asking", "offers"]
