import pytest
from django.db import OperationalError
from typing_extensions import TypedDict

from core import registry
from core.arguments import Arguments
from core.caller import CAPABILITIES, Caller, SpaceRef
from core.errors import Forbidden, InvalidArgument, NotFound, Unavailable
from core.registry import Effect, Reply


class Greeting(Arguments):
    name: str


class Greeted(TypedDict):
    space: str


def caller(*capabilities):
    return Caller(SpaceRef(1, "garden"), frozenset(capabilities))


@pytest.fixture(autouse=True)
def own_tools(monkeypatch):
    monkeypatch.setattr(registry, "_tools", {})

    @registry.tool(title="Fail", capability="write", effect=Effect.ADDS)
    def fail(caller: Caller, args: Arguments) -> Reply[Greeted]:
        raise OperationalError("connection to 10.0.0.7 lost")

    @registry.tool(title="Greet", capability="read")
    def greet(caller: Caller, args: Greeting) -> Reply[Greeted]:
        """Say hello,
        by name."""
        return Reply(f"Hello, {args.name}.", {"space": caller.space.uid})


def test_a_tool_is_described_by_its_function():
    tool = registry.get_tool("greet")
    assert tool.description == "Say hello, by name."
    assert (tool.arguments, tool.output, tool.effect) == (Greeting, Greeted, Effect.READS)


def test_a_call_gets_its_caller_and_parsed_arguments():
    result = registry.call(caller("read"), "greet", {"name": "Ines\x00"})
    assert (result.tool, result.text, result.data) == ("greet", "Hello, Ines.", {"space": "garden"})


def test_permission_is_checked_before_arguments():
    with pytest.raises(Forbidden, match="'read'"):
        registry.call(caller("write"), "greet", {})
    with pytest.raises(InvalidArgument, match="name"):
        registry.call(caller("read"), "greet", {})


def test_an_unknown_tool_is_not_found():
    with pytest.raises(NotFound, match="wave"):
        registry.call(caller("read"), "wave", {})


def test_a_lost_database_is_unavailable_without_its_address():
    with pytest.raises(Unavailable) as failure:
        registry.call(caller("write"), "fail", {})
    assert "10.0.0.7" not in failure.value.message


def test_tools_are_listed_in_the_order_of_the_callers_capabilities():
    assert [tool.name for tool in registry.tools_for(caller(*CAPABILITIES))] == ["greet", "fail"]
    assert [tool.name for tool in registry.tools_for(caller("write"))] == ["fail"]
