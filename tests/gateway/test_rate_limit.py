import socket

import redis

from gateway import rate_limit


def statuses(api, count):
    return [api.post("memory_stats").status_code for _ in range(count)]


def test_each_key_has_its_own_limit(owner, api, api_with, settings, failure):
    settings.RATE_LIMIT = 2
    assert statuses(api, 2) == [200, 200]
    refused = api.get("keys/")
    assert failure(refused) == (429, "rate_limited")
    assert 0 < int(refused["Retry-After"]) <= rate_limit.WINDOW_SECONDS
    assert statuses(api_with(owner.new_key()), 1) == [200]


def test_zero_is_no_limit(api, settings):
    settings.RATE_LIMIT = 0
    assert statuses(api, 3) == [200] * 3


def test_a_connection_that_redis_dropped_is_replaced_without_losing_count(api, settings):
    settings.RATE_LIMIT = 1
    assert statuses(api, 1) == [200]
    own = rate_limit.counter(settings.REDIS_URL)._line.ask("CLIENT", "ID")
    with redis.Redis.from_url(settings.REDIS_URL) as other:
        assert other.client_kill_filter(_id=own) == 1
    assert statuses(api, 1) == [429]


def test_calls_go_through_while_redis_is_gone(api, settings, tmp_path):
    settings.RATE_LIMIT, settings.REDIS_URL = 1, f"unix://{tmp_path}/absent"
    assert statuses(api, 3) == [200] * 3


def test_a_redis_that_hangs_is_waited_for_only_once(api, settings, caplog, monkeypatch):
    monkeypatch.setattr(rate_limit, "PAUSE_SECONDS", 600)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.RATE_LIMIT = 1
        settings.REDIS_URL = f"redis://127.0.0.1:{silent.getsockname()[1]}"
        assert statuses(api, 3) == [200] * 3
    assert caplog.text.count("Rate limits are off") == 1
