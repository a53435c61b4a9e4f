from agents_app.models.agents import Agent, Grant

__all__ = ["Agent", "Grant"]
