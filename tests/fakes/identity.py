"""A sign-in provider on loopback: OpenID Connect's code flow with PKCE, and GitHub's user API."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

CLIENT, SECRET = "fernery", "a client secret that is long enough to sign with"


class FakeIdentity(ThreadingHTTPServer):
    """Whoever comes to authorise is `person`. None declines."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.person, self.grants, self.down = None, {}, False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def knows(self, email, *, verified=True, sub="7"):
        self.person = {"sub": sub, "email": email, "email_verified": verified}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        fake, parts = self.server, urlsplit(self.path)
        if fake.down:
            return self.reply({}, 503)
        if parts.path == "/.well-known/openid-configuration":
            names = ["authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri"]
            return self.reply({"issuer": fake.url} | {name: f"{fake.url}/{name}" for name in names})
        if parts.path == "/authorization_endpoint":
            asked, code = dict(parse_qsl(parts.query)), secrets.token_hex(8)
            fake.grants[code] = asked
            answer = {"code": code} if fake.person else {"error": "access_denied"}
            query = urlencode(answer | {"state": asked["state"]})
            return self.reply({}, 302, Location=f"{asked['redirect_uri']}?{query}")
        if not self.headers.get("Authorization", "").endswith(" granted"):
            return self.reply({}, 401)
        who = fake.person
        mailbox = {"email": who["email"], "primary": True, "verified": who["email_verified"]}
        profile = {"id": int(who["sub"]), "login": "ines", "email": who["email"]}
        self.reply({"/userinfo_endpoint": who, "/user": profile, "/emails": [mailbox]}[parts.path])

    def do_POST(self):
        fake = self.server
        given = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked = fake.grants.pop(given["code"], {})
        hashed = hashlib.sha256(given.get("code_verifier", "").encode()).digest()
        challenge = base64.urlsafe_b64encode(hashed).decode().rstrip("=")
        if (asked.get("code_challenge"), given["client_secret"]) != (challenge, SECRET):
            return self.reply({"error": "invalid_grant"}, 400)
        now = int(time.time())
        claims = fake.person | {"iss": fake.url, "aud": CLIENT, "iat": now, "exp": now + 60}
        tokens = {"access_token": "granted", "id_token": jwt.encode(claims, SECRET)}
        self.reply(tokens | {"token_type": "Bearer"})

    def reply(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
