import json

import pytest

from tests.support.agents import make_agent


@pytest.fixture
def scout(owner, hashed):
    return make_agent(owner, "scout")


@pytest.fixture
def planner(owner, hashed):
    return make_agent(owner, "Planner")


@pytest.fixture
def send(client):
    def post(who, path, body, content_type="application/json", **headers):
        """`who` has a key, or is one."""
        content = body if isinstance(body, bytes) else json.dumps(body)
        headers["x_api_key"] = getattr(who, "key", who)
        return client.generic("POST", path, content, content_type, headers=headers)

    return post
