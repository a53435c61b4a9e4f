import pytest

from core.llm import receiving
from tests.support.agents import make_agent
from tests.support.chat import Chat


@pytest.fixture
def bot(owner, hashed, monkeypatch):
    monkeypatch.setattr(receiving, "TICK_SECONDS", 0.01)
    return make_agent(owner, "Scout", role="You keep the garden's records.")


@pytest.fixture
def chat(bot):
    return Chat(bot)
