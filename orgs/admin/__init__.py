"""Importing a module here registers its models."""

from orgs.admin import structure  # noqa: F401
