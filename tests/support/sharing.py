"""Spaces that are read without asking, and copies, with no organisation behind them."""

from dataclasses import replace

import pytest

from core import hooks, registry
from memory.models import Copy, Memory
from memory.writing.copying import copy_memory


class Reach:
    """Who reads whose space. It may be changed at any time, as membership may."""

    def __init__(self):
        self.granted = {}

    def grant(self, reader, holder, label="Sales"):
        self.granted.setdefault(reader.user.pk, {})[holder.caller.space] = label
        return replace(reader, caller=self.widen(replace(reader.caller, shared=(), owners={})))

    def widen(self, caller):
        spaces = self.granted.get(caller.user_id, {})
        owners = {space.uid: label for space, label in spaces.items()}
        return replace(caller, shared=(*caller.shared, *spaces), owners={**caller.owners, **owners})


@pytest.fixture
def shared_reach(monkeypatch):
    reach = Reach()
    monkeypatch.setattr(hooks.widen_caller, "_functions", [reach.widen])
    return reach


def give(uid, receiver, origin="agent scout", **options):
    original = Memory.objects.get(uid=uid)
    return copy_memory(original=original, into=receiver.caller, origin=origin, **options)


def text_of(person, tool, /, **arguments):
    return registry.call(person.caller, tool, arguments).text


def admin_rows(owner):
    memory = Memory.objects.filter(space=owner.caller.space.pk).first()
    Copy.objects.create(memory=memory, origin="anonymous", root=0, wording=memory.fingerprint)
