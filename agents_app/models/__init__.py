from agents_app.models.agents import Agent, Grant
from agents_app.models.chat import Conversation, Part, Turn
from agents_app.models.offers import Offer
from agents_app.models.wire import WireEvent

__all__ = ["Agent", "Conversation", "Grant", "Offer", "Part", "Turn", "WireEvent"]
