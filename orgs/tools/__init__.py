"""Importing a module here registers its tools."""

from orgs.tools import claims, overview, questions, sharing  # noqa: F401
