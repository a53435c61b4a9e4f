"""Sending files, with the worker's part done in the test's own process."""

import base64

from tests.support.memory import work


def send(person, data, filename, tool="memory_ingest", **arguments):
    """Start an ingest, and leave it queued."""
    data = data.encode() if isinstance(data, str) else data
    return person.call(tool, data=base64.b64encode(data).decode(), filename=filename, **arguments)


def finish(person, started):
    work()
    return person.call("memory_job", id=started["job_id"])


def ingest(person, data, filename, **arguments):
    return finish(person, send(person, data, filename, **arguments))
