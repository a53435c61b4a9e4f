from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest
from django.db import connection, transaction

from core.errors import Unavailable
from memory.index import graph
from memory.models import Space
from memory.sql import fetch
from tests.support.memory import add_all
from tests.support.server import eventually

WAITING = "SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"


@pytest.mark.django_db(transaction=True)
def test_a_second_large_space_does_not_undo_the_build_of_the_first(hashed, owner, teammate):
    def build(person):
        with closing(connection):
            graph.ensure_graph(Space.objects.get(pk=person.caller.space.pk), 10**6)

    for person in (owner, teammate):
        add_all(person, ["The ferry leaves at seven"])
    try:
        with ThreadPoolExecutor(2) as workers, transaction.atomic():
            # An open write, which keeps the first build from ending.
            fetch("LOCK memory_sketch IN ROW EXCLUSIVE MODE", {})
            first = workers.submit(build, owner)
            eventually(lambda: fetch(WAITING, {}))
            second = workers.submit(build, teammate)
            wait([second], 3)

        first.result()
        assert isinstance(second.exception(), Unavailable)
        build(teammate)
        assert Space.objects.exclude(graph_tag=None).count() == 2
    finally:
        for person in (owner, teammate):
            graph.drop_graphs(person.caller.space.pk)
