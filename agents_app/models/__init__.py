from agents_app.models.agents import Agent, Grant
from agents_app.models.wire import WireEvent

__all__ = ["Agent", "Grant", "WireEvent"]
