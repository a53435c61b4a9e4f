import runpy
import time
from types import SimpleNamespace

import pytest

from config.environment import BadSetting
from config.settings import operations as operations_settings
from operations import alerts, problems, pulse, rates, store
from tests.fakes.alerts import PATHS, FakeChannel
from tests.pages.markup import words


@pytest.fixture
def channel(settings):
    with FakeChannel() as fake:
        settings.ALERT_URL, settings.ALERT_FORMAT = fake.address("slack"), "slack"
        yield fake


@pytest.fixture
def minute(monkeypatch):
    """Lives through a minute with that many failures and successes."""
    clock = SimpleNamespace(now=time.time())
    clock.time = lambda: clock.now
    for module in (alerts, rates):
        monkeypatch.setattr(module, "time", clock)

    def live(failed=0, fine=0):
        clock.now += 60
        for outcome in [True] * failed + [False] * fine:
            rates.count(failed=outcome)
        store.client().delete(store.key("alert-check"))
        for _ in range(3):
            pulse.Pulse("web").beat()

    return live


@pytest.mark.parametrize("service", PATHS)
def test_one_alert_and_one_recovery_however_it_flaps(channel, minute, settings, service):
    settings.ALERT_URL, settings.ALERT_FORMAT = channel.address(service), service
    problems.note("A request failed.", KeyError("".join(["zq", "marker"])), place="here")
    minute(failed=6, fine=6)
    [alert] = channel.posts
    assert "6 of 12 requests and tasks (50%) failed" in alert
    assert "Latest: KeyError\n" in alert
    for failed in [50, *[0] * 8, 50, *[0] * 13]:
        minute(failed=failed, fine=10)
    assert channel.posts == [alert]
    for _ in range(15):
        minute()
    assert ["recovered" in post for post in channel.posts] == [False, True]
    minute(failed=5)
    assert len(channel.posts) == 3


@pytest.mark.parametrize(("failed", "fine"), [(4, 0), (9, 200)])
def test_a_few_errors_or_a_small_share_raise_none(channel, minute, failed, fine):
    minute(failed=failed, fine=fine)
    assert channel.calls == []


def test_an_undelivered_alert_is_tried_again_and_its_address_is_not_logged(channel, minute, log):
    channel.is_down = True
    minute(failed=9)
    assert len(channel.calls) == 1
    channel.is_down = False
    minute()
    minute()
    assert len(channel.posts) == 1
    assert "127.0.0.1 answered 503" in log.text
    assert "hooksecret" not in log.text


def test_the_status_page_sends_a_test(channel, staff, settings):
    settings.ALERT_KEY = "tk_token"
    assert "was delivered" in words(staff.post("/admin/status/", follow=True))
    assert channel.calls[0].authorization == "Bearer tk_token"
    channel.is_down = True
    refused = staff.post("/admin/status/", follow=True)
    assert "was not delivered" in words(refused)
    assert "hooksecret" not in refused.text


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"ALERT_URL": "https://chat.example.com/hooksecret"}, "ALERT_FORMAT"),
        ({"ALERT_URL": "https://chat.example.com", "ALERT_FORMAT": "ntfy"}, "ALERT_URL"),
        ({"ALERT_PERCENT": "101"}, "ALERT_PERCENT"),
        ({"METRICS_TOKEN": "hooksecret"}, "METRICS_TOKEN"),
        ({"LOG_LEVEL": "loud"}, "LOG_LEVEL"),
        ({"LOG_FORMAT": "xml"}, "LOG_FORMAT"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, given, named):
    for name, value in given.items():
        monkeypatch.setenv(f"FERNERY_{name}", value)
    with pytest.raises(BadSetting, match=f"^FERNERY_{named} ") as refusal:
        runpy.run_path(operations_settings.__file__)
    assert "hooksecret" not in str(refusal.value)
