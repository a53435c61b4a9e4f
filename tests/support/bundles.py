"""Exporting and importing, with the worker's part done in the test's own process."""

import base64
import gzip
import json

from core import registry
from tests.support.ingest import finish, send
from tests.support.memory import work


def export(person, **arguments):
    """The tool's last reply, as a door that waits would give it."""
    started = person.call("memory_export", **arguments)
    work()
    reply = registry.get_tool("memory_export").follow(person.caller, started).data
    assert reply["status"] == "done", reply["error"]
    return reply


def exported(person, **arguments):
    return base64.b64decode(export(person, **arguments)["data"])


def bundle_of(person, **arguments):
    """The bundle as an object, less the time of its export."""
    bundle = json.loads(gzip.decompress(exported(person, **arguments)))
    del bundle["exported_at"]
    return bundle


def start_import(person, bundle, **arguments):
    data = bundle if isinstance(bundle, bytes) else gzip.compress(json.dumps(bundle).encode())
    return send(person, data, "saved.json.gz", "memory_import", **arguments)


def import_(person, bundle, **arguments):
    return finish(person, start_import(person, bundle, **arguments))


def counts(job):
    assert job["status"] == "done", job["error"]
    return job["added"], job["updated"], job["unchanged"]


def texts_in(bundle):
    return [memory["text"] for memory in bundle["memories"]]


def add(person, text, **fields):
    return person.call("memory_add", text=text, **fields)["id"]


def attached(data, filename):
    return [{"data": base64.b64encode(data).decode(), "filename": filename}]
