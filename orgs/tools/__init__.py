"""Importing a module here registers its tools."""

from orgs.tools import overview, sharing  # noqa: F401
