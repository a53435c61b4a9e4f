"""Importing a module here registers its models."""

from orgs.admin import claims, structure  # noqa: F401
