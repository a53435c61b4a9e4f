import time

import pytest

from accounts.signin.devices import SIGNED_IN_AT
from tests.memory.files.conftest import bucket, committed, disk, either_storage  # noqa: F401


@pytest.fixture
def signed_in(client):
    def sign_in(person, seconds_ago=0):
        client.force_login(person.user)
        session = client.session
        session[SIGNED_IN_AT] = time.time() - seconds_ago
        session.save()
        return client

    return sign_in
