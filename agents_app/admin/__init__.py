"""Importing a module here registers its models."""

from agents_app.admin import agents

__all__ = ["agents"]
