from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from memory import chores
from memory.models import Chore
from tests.support.server import eventually


@pytest.mark.django_db(transaction=True)
def test_a_step_that_outlasts_its_lease_keeps_it(owner, monkeypatch):
    monkeypatch.setattr(chores, "_RENEW_SECONDS", 0.01)
    chores.request_chore(owner.caller.space.pk, Chore.Kind.TUNE)
    done = []

    def slow(space):
        Chore.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
        done.append(eventually(lambda: not chores.due_chores().exists(), 10))
        yield

    chores.run_due_chores({Chore.Kind.TUNE: slow})

    assert (done, Chore.objects.count()) == ([True], 0)


def test_a_stint_that_has_run_out_begins_no_chore(owner):
    chores.request_chore(owner.caller.space.pk, Chore.Kind.TUNE)

    chores.run_due_chores({}, seconds=0)

    assert chores.due_chores().count() == 1


def test_wake_ups_for_chores_do_not_pile_up_before_the_sweep(
    owner, monkeypatch, django_capture_on_commit_callbacks
):
    sent = {}
    monkeypatch.setattr(
        chores,
        "current_app",
        SimpleNamespace(send_task=lambda task, **how: sent.update({task: how})),
    )
    with django_capture_on_commit_callbacks(execute=True):
        chores.request_chore(owner.caller.space.pk, Chore.Kind.TUNE)

    assert eventually(lambda: sent.get("memory.tasks.run_chores"), 10).get("expires")
