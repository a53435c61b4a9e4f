import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest
from celery import current_app
from kombu import Connection
from kombu.exceptions import OperationalError

from config.celery import app, broker_url
from core import hooks
from core.tasks import housekeeping


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("redis://cache.example", "redis://cache.example/0"),
        ("redis://:p%40ss@cache.example:7000/3", "redis://:p%40ss@cache.example:7000/3"),
        ("redis://cache.example?db=4&socket_timeout=2", "redis://cache.example/4"),
        ("unix:///run/redis.sock?db=5", "redis+socket:///run/redis.sock?virtual_host=5"),
    ],
)
def test_redis_urls_are_respelt_for_the_broker(given, expected):
    assert broker_url(given) == expected


def test_tls_checks_the_certificate():
    connection = Connection(broker_url("rediss://cache.example/1"))
    assert connection.ssl["ssl_cert_reqs"] == ssl.CERT_REQUIRED


def test_request_threads_publish_through_our_app():
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(lambda: current_app.main).result() == "fernery"


def test_publishing_gives_up_without_waiting_when_redis_is_down(tmp_path, monkeypatch):
    monkeypatch.setattr("kombu.utils.functional.sleep", lambda _: pytest.fail("it waited"))
    with (
        app.connection_for_write(broker_url(f"unix://{tmp_path}/none.sock")) as connection,
        pytest.raises(OperationalError),
    ):
        housekeeping.apply_async(connection=connection)


def test_every_scheduled_task_exists(monkeypatch):
    monkeypatch.setenv("CELERY_SKIP_CHECKS", "1")  # As the worker is started.
    app.loader.import_default_modules()
    assert {entry["task"] for entry in app.conf.beat_schedule.values()} <= set(app.tasks)


def test_a_failing_chore_does_not_stop_the_others(monkeypatch, caplog):
    done = []
    monkeypatch.setattr(hooks, "housekeeping", [lambda: 1 / 0, lambda: done.append("swept")])
    housekeeping()
    assert done == ["swept"]
    assert "ZeroDivisionError" in caplog.text
