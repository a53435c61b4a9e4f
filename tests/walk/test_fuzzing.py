"""Schemathesis's requests, well formed and not, at every operation of the OpenAPI document."""

import json
import os
import re
from collections import Counter
from urllib.parse import urlencode

import pytest
import schemathesis
from django.test import Client
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from tests.walk import routes
from tests.walk.world import undone

EXAMPLES = int(os.environ.get("FERNERY_TEST_EXAMPLES", "4"))
"""For each operation and mode. Raise it for a longer hunt."""


def real_addresses(ids):
    """An id that exists takes a request past the look-up, where most of the code is."""
    return [route.address for route in routes.routes(ids) if route.takes_a_key]


def with_real_id(body, ids, path):
    kinds = ("job", "offer", "claim", "question", "decision")
    kind = next((each for each in kinds if each in path), "memory")
    return body | {"id": ids[kind]} if isinstance(body.get("id"), str) else body


@pytest.mark.usefixtures("_no_names")
def test_no_request_makes_the_server_fail(world):
    client = Client(raise_request_exception=False, headers={"X-API-Key": world.owner.key})
    schema = schemathesis.openapi.from_dict(client.get("/api/openapi.json").json())
    addresses, statuses, failures = real_addresses(world.ids), Counter(), {}

    def send(case):
        shape = re.compile(re.sub(r"\{\w+\}", "[^/]+", case.path))
        bodies = [case.body]
        paths = {case.formatted_path, *list(filter(shape.fullmatch, addresses))[:1]}
        if isinstance(case.body, dict):
            bodies = [case.body | {"wait": 0} if has_wait(case) else case.body]
            bodies += [b for b in [with_real_id(bodies[0], world.ids, case.path)] if b != bodies[0]]
        query = urlencode(case.query or {}, doseq=True, errors="surrogatepass")
        for path in sorted(paths):
            for body in bodies:
                sent = body if isinstance(body, bytes) else json.dumps(body, default=lambda _: None)
                with undone():
                    reply = client.generic(case.method, f"{path}?{query}", sent, "application/json")
                statuses[reply.status_code // 100] += 1
                if reply.status_code >= 500:
                    failures[case.operation.label] = (path, query, sent[:500])

    def has_wait(case):
        return '"wait"' in json.dumps(case.operation.definition.raw.get("requestBody", {}))

    quick = settings(
        max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    operations = [each.ok() for each in schema.get_all_operations()]
    for operation in operations:
        for mode in GenerationMode:
            try:
                quick(given(operation.as_strategy(generation_mode=mode))(send))()
            except (Unsatisfiable, schemathesis.core.control.SkipTest):
                assert mode is GenerationMode.NEGATIVE, operation.label
    assert failures == {}
    assert min(statuses[2], statuses[4]) > len(operations) > 120
