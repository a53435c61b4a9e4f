from datetime import timedelta

import pytest
from django.utils import timezone

from core import limits
from webhooks.delivering import deliver_due


def test_a_webhooks_life(api, receiver, failure):
    made = api.post("webhooks/", url=receiver.url, events="memory.created", once="a").json()
    assert api.post("webhooks/", url=receiver.url, events="memory.created", once="a").json() == made
    secret, path = made.pop("secret"), f"webhooks/{made['id']}/"
    assert api.get("webhooks/").json()["results"] == [api.get(path).json()] == [made]

    api.post("memory_add", text="The hay is dry.")
    test = api.post(f"{path}test/")
    assert (test.status_code, api.post(f"{path}test/").json()) == (202, test.json())
    deliver_due()
    heard = [each["type"] for each in receiver.verified(secret)]
    assert heard == ["memory.created", "webhook.test"]
    log = api.get(f"{path}deliveries/").json()["results"]
    assert [(each["status"], len(each["attempts"])) for each in log] == [("delivered", 1)] * 2

    secret = api.post(f"{path}rotate/", overlap_hours=0).json()["secret"]
    assert api.post(f"{path}resend/", delivery=log[1]["id"]).json() == {"queued": 1}
    assert failure(api.post(f"{path}resend/", delivery="none")) == (404, "not_found")
    deliver_due()
    assert receiver.verified(secret)[0]["data"] == log[1]["data"]

    paused = api.send("PATCH", path, {"active": False, "events": []}).json()
    assert (paused["status"], paused["events"]) == ("paused", [])
    assert failure(api.post(f"{path}test/")) == (409, "conflict")
    assert api.send("DELETE", path).status_code == 204
    assert failure(api.get(path)) == (404, "not_found")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"url": "ftp://{host}/"}, "http://"),
        ({"url": "http://["}, "http://"),
        ({"url": "http://ines:secret@{host}/"}, "password"),
        ({"url": "http://{host}/", "events": ["memory.add"]}, "memory.created"),
    ],
)
def test_bad_input_is_refused_by_its_cause(api, receiver, given, cause):
    refused = api.post("webhooks/", **given | {"url": given["url"].format(host=receiver.host)})
    assert refused.status_code == 400
    assert cause in refused.json()["error"]["message"]


def test_a_private_address_and_one_too_many_are_refused(api, receiver, settings, monkeypatch):
    monkeypatch.setattr(limits, "WEBHOOKS", 1)
    assert [api.post("webhooks/", url=receiver.url).status_code for _ in range(2)] == [201, 413]
    settings.FETCH_ALLOWED_HOSTS = []
    assert api.post("webhooks/", url=receiver.url).status_code in (400, 403)


def test_no_key_reaches_a_webhook_wider_than_itself(api, api_with, owner, outsider, receiver):
    wide = f"webhooks/{api.post('webhooks/', url=receiver.url).json()['id']}/"
    tomorrow = timezone.now() + timedelta(days=1)
    confined = api_with(owner.new_key(collection="boats"))
    brief = api_with(owner.new_key(expires_at=tomorrow))
    for other in (confined, brief, api_with(outsider.key)):
        assert other.get("webhooks/").json()["results"] == []
        assert other.post(f"{wide}rotate/").status_code == 404
    assert api_with(owner.new_key("manage")).get("webhooks/").status_code == 403

    assert confined.post("webhooks/", url=receiver.url).json()["collection"] == "boats"
    assert confined.post("webhooks/", url=receiver.url, collection="hay").status_code == 403
    assert brief.post("webhooks/", url=receiver.url).json()["expires_at"]
    assert brief.post("webhooks/", url=receiver.url, expires_at="2999-01-01").status_code == 403
