from datetime import timedelta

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
