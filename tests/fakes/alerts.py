"""Slack's incoming webhooks, Discord's webhooks and ntfy's JSON publishing, as documented."""

from tests.fakes.serving import FakeServer, Raw

PATHS = {
    "slack": "/services/T000/B000/hooksecret",
    "discord": "/api/webhooks/1234/hooksecret",
    "ntfy": "/hooksecret",
}


class FakeChannel(FakeServer):
    """`posts` holds the text of what was accepted."""

    def __init__(self):
        self.posts, self.calls, self.is_down = [], [], False

    def address(self, service):
        return self.url.removesuffix("/v1") + PATHS[service]

    def answer(self, call):
        self.calls.append(call)
        body = call.body
        if self.is_down:
            return Raw(b"", 503)
        if call.path == PATHS["slack"] and body.get("text"):
            self.posts.append(body["text"])
            return Raw(b"ok")
        if call.path == PATHS["discord"] and 0 < len(body.get("content", "")) <= 2000:
            self.posts.append(body["content"])
            return Raw(b"", 204)
        if call.path == "/" and body.get("topic") == "hooksecret" and 1 <= body["priority"] <= 5:
            self.posts.append(f"{body['title']}\n{body['message']}")
            return Raw({"id": "sPs71M8A2T", "event": "message", **body})
        return Raw(b"invalid_payload", 400)
