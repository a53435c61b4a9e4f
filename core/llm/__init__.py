"""The optional language model: any OpenAI-compatible chat-completions endpoint."""

from core.llm.budget import Usage, release_connection, usage_today
from core.llm.chunks import ToolCall
from core.llm.client import Message, complete, is_configured, is_remote
from core.llm.errors import BudgetSpent, ModelDown, PromptRefused
from core.llm.streaming import ChatMessage, Said, stream

__all__ = [
    "BudgetSpent",
    "ChatMessage",
    "Message",
    "ModelDown",
    "PromptRefused",
    "Said",
    "ToolCall",
    "Usage",
    "complete",
    "is_configured",
    "is_remote",
    "release_connection",
    "stream",
    "usage_today",
]
