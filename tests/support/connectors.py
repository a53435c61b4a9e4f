"""An OAuth client, and the person who answers it, through Django's test client."""

import base64
import hashlib
import secrets
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.test import Client

SERVER = "http://testserver"
CALLBACK = "https://app.example/callback"


# Shared, since each new one lists the static files again. No cookie counts where it calls.
_machine = Client(enforce_csrf_checks=True)


def register(address="127.0.0.1", /, **metadata):
    usual = {
        "client_name": "Notes",
        "redirect_uris": [CALLBACK],
        "token_endpoint_auth_method": "none",
    }
    body = usual | metadata
    return _machine.post("/oauth/register", body, "application/json", REMOTE_ADDR=address)


def post_form(path, headers=None, **form):
    body = urlencode({name: value for name, value in form.items() if value is not None})
    form_type = "application/x-www-form-urlencoded"
    return _machine.post(path, body, form_type, headers=headers)


def returned(response):
    """The parameters with which a page sends the person back."""
    return dict(parse_qsl(urlsplit(response.context["to"]).query))


class App:
    def __init__(self, person, client_id=None, **metadata):
        self.registered = {"client_id": client_id} if client_id else register(**metadata).json()
        self.client_id = self.registered["client_id"]
        self.person, self.verifier = person, secrets.token_urlsafe(48)
        self.browser = Client()
        self.browser.force_login(person.user)

    def link(self, **changes):
        digest = hashlib.sha256(self.verifier.encode()).digest()
        query = {
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": CALLBACK,
            "state": "a b&c",
            "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
            "code_challenge_method": "S256",
            "resource": f"{SERVER}/mcp",
        } | changes
        return "/oauth/authorize?" + urlencode({n: v for n, v in query.items() if v is not None})

    def ask(self, **changes):
        return self.browser.get(self.link(**changes))

    def answer(self, query=None, **form):
        usual = {"space": self.person.user.space.uid, "capabilities": ["read", "write"]}
        return self.browser.post(self.link(**query or {}), usual | form)

    def code(self, query=None, **form):
        return returned(self.answer(query, **form))["code"]

    def trade(self, code, headers=None, **changes):
        usual = {
            "grant_type": "authorization_code",
            "client_id": self.client_id,
            "code_verifier": self.verifier,
            "redirect_uri": CALLBACK,
        }
        return post_form("/oauth/token", headers, code=code, **usual | changes)

    def connect(self, query=None, **form):
        reply = self.trade(self.code(query, **form))
        assert reply.status_code == 200, reply.text
        return reply.json()

    def refresh(self, tokens, **changes):
        usual = {"client_id": self.client_id, "refresh_token": tokens["refresh_token"]}
        return post_form("/oauth/token", grant_type="refresh_token", **usual | changes)

    def revoke(self, token):
        return post_form("/oauth/revoke", client_id=self.client_id, token=token)
