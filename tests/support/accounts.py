"""The cast of most tests: three accounts, each with its own space and a key to it."""

from dataclasses import dataclass

import pytest

from accounts.models import User
from accounts.services import create_key
from core import registry
from core.caller import ALL_CAPABILITIES, Caller
from gateway.callers import user_caller


@dataclass(frozen=True)
class Person:
    user: User
    caller: Caller
    key: str
    """The secret of a key with every capability."""

    def call(self, tool, /, **arguments):
        return registry.call(self.caller, tool, arguments).data

    def new_key(self, *capabilities, **limits):
        """The secret of a narrower key."""
        granted = capabilities or ALL_CAPABILITIES
        return create_key(caller=self.caller, name="Narrow", capabilities=granted, **limits)[1]


def make_person(email):
    user = User.objects.create_user(email)
    caller = user_caller(user)
    _, key = create_key(caller=caller, name="Tests", capabilities=ALL_CAPABILITIES)
    return Person(user, caller, key)


@pytest.fixture
def owner(db):
    return make_person("owner@example.com")


@pytest.fixture
def teammate(db):
    return make_person("teammate@example.com")


@pytest.fixture
def outsider(db):
    return make_person("outsider@example.net")
