"""Importing a module here registers its models."""

from agents_app.admin import agents, chat

__all__ = ["agents", "chat"]
