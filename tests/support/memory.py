"""Embedders to choose from, and ways to look into the store."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from memory import runtime, tasks
from memory.embedding import remote
from memory.models import Chore, Job
from tests.fakes.embeddings import FakeModelServer


@pytest.fixture
def hashed(settings):
    """The quick embedder, for tests that are not about meaning."""
    settings.EMBEDDER = "hash"


@pytest.fixture
def model_server(settings, monkeypatch):
    monkeypatch.setattr(remote, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(runtime, "_scales", {})
    with FakeModelServer(dimensions=384) as server:
        settings.EMBEDDER, settings.EMBEDDER_URL = "openai:fake", server.url
        yield server


def work():
    """Do what beat and a worker would, without waiting for retries to fall due."""
    Chore.objects.update(due_at=timezone.now())
    Job.objects.update(due_at=timezone.now())
    tasks.find_work()
    tasks.run_jobs()
    tasks.run_due_chores(tasks.HANDLERS)


def add_all(person, texts, **fields):
    items = [{"text": text, **fields} for text in texts]
    return [result["id"] for result in person.call("memory_add_many", items=items)["results"]]


def recalled(person, query, **arguments):
    return [hit["text"] for hit in person.call("memory_recall", query=query, **arguments)["hits"]]


def listed(person, **arguments):
    return [item["text"] for item in person.call("memory_list", **arguments)["items"]]


def tables_holding(text):
    """The tables with a row in which the text occurs, in any case."""
    found = []
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT 1 FROM "{table}" t WHERE t::text ILIKE %s', [f"%{text}%"])
            if cursor.fetchone():
                found.append(table)
    return found


def at_once(*actions):
    """Run each action on its own thread and connection. Gives their results, or their errors."""
    gate = Barrier(len(actions))

    def run(action):
        gate.wait()
        try:
            return action()
        except Exception as error:
            return error
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))
