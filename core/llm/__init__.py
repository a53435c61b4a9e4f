"""The optional language model: any OpenAI-compatible chat-completions endpoint."""

from core.llm.budget import Usage, usage_today
from core.llm.client import Message, complete, is_configured
from core.llm.errors import BudgetSpent, ModelDown, PromptRefused

__all__ = [
    "BudgetSpent",
    "Message",
    "ModelDown",
    "PromptRefused",
    "Usage",
    "complete",
    "is_configured",
    "usage_today",
]
