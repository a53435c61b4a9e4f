"""Importing a module here registers its models."""

from agents_app.admin import agents, chat, wire

__all__ = ["agents", "chat", "wire"]
