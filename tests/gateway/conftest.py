import json

import pytest
from django.test import Client


class Api:
    """REST through Django's test client."""

    def __init__(self, key):
        self.key = key

    def send(self, method, path, body=b"", headers=None, **options):
        return Client(enforce_csrf_checks=True).generic(
            method,
            path if path.startswith("/") else f"/api/v1/{path}",
            body if isinstance(body, bytes) else json.dumps(body),
            headers={"Authorization": f"Bearer {self.key}"} | (headers or {}),
            **options,
        )

    def get(self, path):
        return self.send("GET", path)

    def post(self, path, /, *, once=None, **body):
        return self.send("POST", path, body, {} if once is None else {"Idempotency-Key": once})


@pytest.fixture
def api_with(settings):
    settings.EMBEDDER = "hash"
    return Api


@pytest.fixture
def api(api_with, owner):
    return api_with(owner.key)


@pytest.fixture
def failure():
    def read(response):
        """The status and code of a reply, which must have the contract's shape."""
        body = response.json()
        assert body["ok"] is False
        assert body["error"]["message"]
        return response.status_code, body["error"]["code"]

    return read
