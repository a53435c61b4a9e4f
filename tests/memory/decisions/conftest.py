import pytest

from tests.memory.decisions.cases import FACT, decide


@pytest.fixture
def fact(owner):
    return owner.call("memory_add", text=FACT, key="atlas/load")["id"]


@pytest.fixture
def decision(owner, fact):
    return decide(owner, premises=[fact])
