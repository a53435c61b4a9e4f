"""Fake secrets are built in pieces, so that no scanner takes this file for a leak."""

import json
from base64 import b64encode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fernery.secrets import redact, redact_value


def noise(length, alphabet="aB3dE5gH7jK9mN1pQ"):
    return (alphabet * length)[:length]


HEX = "0a1b2c3d4e5f"
TOKENS = [
    ("openai_key", "sk-" + noise(48)),
    ("openai_key", "sk-" + "proj-" + noise(40) + "_-" + noise(40)),
    ("anthropic_key", "sk-" + "ant-api03-" + noise(90)),
    ("aws_key_id", "AK" + "IA" + noise(16).upper()),
    ("github_token", "gh" + "p_" + noise(36)),
    ("github_token", "github" + "_pat_" + noise(22) + "_" + noise(59)),
    ("gitlab_token", "gl" + "pat-" + noise(20)),
    ("slack_token", "xo" + "xb-1234567890-1234567890-" + noise(24)),
    ("stripe_key", "sk" + "_live_" + noise(24)),
    ("stripe_key", "wh" + "sec_" + noise(32)),
    ("google_key", "AI" + "za" + noise(35)),
    ("huggingface_token", "hf" + "_" + noise(34)),
    ("npm_token", "npm" + "_" + noise(36)),
    ("pypi_token", "pypi" + "-AgE" + noise(80)),
    ("sendgrid_key", "SG" + "." + noise(22) + "." + noise(43)),
    ("twilio_key", "SK" + noise(32, HEX)),
    ("telegram_token", "123456789" + ":AA" + noise(33)),
    ("fernery_key", "fr" + "_" + noise(14) + "-_" + noise(14)),
    ("jwt", "ey" + "J" + noise(17) + ".ey" + "J" + noise(30) + "." + noise(43)),
]
BEGIN, END = (f"-----{edge} RSA " + "PRIVATE KEY-----" for edge in ("BEGIN", "END"))
KEY_LINES = [BEGIN, noise(64), noise(30) + "+/" + noise(32), "aB3d==", END]
PASSWORD = "Xk3$" + "vt9!q"
PLACES = [
    ("password", "my password is {}.", PASSWORD),
    ("password", "The password for the attic router is {}, I think", "heron" + "2291"),
    ("password", '{{"user": "ines", "password": "{}"}}', "sword" + "fish"),
    ("password", '{{\\"password\\": \\"{}\\"}}', PASSWORD),
    ("password", "DB_PASSWORD={}\nDB_HOST=db", "sword" + "fish"),
    ("password", "Server=db;Pwd={};Database=shop", PASSWORD),
    ("password", "password: {}", "ab;c)d,9" + "&Zq"),
    ("password", "password={}", "Tr0ub" + "(4dor)x"),
    ("password", "password = '{}'", 'it"s' + "-9-lives"),
    ("password", "config['password'] = '{}'", PASSWORD),
    ("password", "**Password:** {}", PASSWORD),
    ("password", "mysql --password {} shop", PASSWORD),
    ("password", 'passphrase: "{}"', "four plain " + "words here"),
    ("password", "Mein Passwort ist {}", PASSWORD),
    ("password", "我的密码是{}，别告诉别人", PASSWORD),
    ("password", "postgres://ines:{}@db.example.com:5432/shop", "p@ss" + "w0rd"),
    ("password", "redis://:{}@cache/0", "heron"),
    ("password", "curl -u ines:{} example.com", PASSWORD),
    ("password", "mysql -u root -p{} shop", PASSWORD),
    ("password", "docker login -u ines -p {} example.com", PASSWORD),
    ("password", "sshpass -p {} ssh -p 22 example.com", PASSWORD),
    ("secret", "export API_KEY={}", noise(24)),
    ("secret", "X-Api-Key: {}", noise(32, HEX)),
    ("secret", 'clientSecret: "{}",', noise(24)),
    ("secret", "https://example.com/a?access_token={}&page=2", noise(24)),
    ("aws_secret", "aws_secret_access_key = {}", noise(20) + "/+" + noise(18)),
    ("url_secret", "https://example.com/a?v=1&sig={}&page=2", noise(24) + "%3D"),
    ("url_secret", "https://{}@example.com/repo.git", noise(40, HEX)),
    ("bearer_token", "curl -H 'Authorization: Bearer {}'", noise(30)),
    ("bearer_token", "Authorization: Token {}", noise(40, HEX)),
    ("bearer_token", "Send Bearer {}.", noise(30)),
    ("basic_auth", "Authorization: Basic {}", b64encode(b"ines:heron").decode()),
    ("basic_auth", "Use Basic {} there", b64encode(b"ines:heron").decode()),
    ("webhook", "https://hooks.slack.com/" + "services/{}", "T0123/B0123/" + noise(24)),
    ("webhook", "https://discord.com/api/" + "webhooks/{}", "1234567890/" + noise(60)),
]
ORDINARY = [
    "The gate code is 4471",
    "The shed key hangs by the boiler",
    "the password is stored in the vault",
    "The password is case-sensitive, and the old password was SHA-256 hashed.",
    "Forgot your password? Password: required!",
    "The secret is patience. The secret to bread is 70% water.",
    "Fixed in commit " + noise(40, HEX),
    "Request 3f2b8c1e-9d4a-4f6b-8a2e-1c5d7e9f0a3b failed",
    "password = request.form['password']",
    'password = os.environ.get("DB_PASSWORD")',
    "connect(user=user, password=db_password)",
    "password = hash_password(raw, salt)",
    "def login(password: Optional[str] = None, token: OAuth2AccessToken = None):",
    "token = self.oauth2_token",
    "API_KEY=${TOKEN} SECRET=$SECRET PASSWORD={{ vault_password }}",
    "api_key: <your-key>",
    'api_key = "your-api-key-here"',
    "OPENAI_API_KEY=sk-" + "x" * 40,
    "Authorization: Bearer YOUR_ACCESS_TOKEN",
    "Basic understanding of the bearer responsibilities",
    "postgres://user:${PASSWORD}@host/db and http://example.com:8080/a@b",
    "ssh://git@example.com/repo.git",
    "max_tokens=4096 next_page_token=" + noise(24),
    "PWD=/home/ines",
    "token = uuid.uuid4().hex.encode()",
    'The secret is "patience"; low-pass: 1200Hz',
    '"password": "Password is required"',
    "task-management-system-for-small-teams and fr_checkout_page_submit_button_label",
    f"A key file starts with {BEGIN} and is kept offline.",
]


@pytest.mark.parametrize(("kind", "token"), TOKENS)
@pytest.mark.parametrize("frame", ["{}", "Use {}.", 'KEY="{}"', "密钥{}好", "a\\n{}", "token: {}"])
def test_a_provider_token_is_known_by_its_shape(kind, token, frame):
    assert redact(frame.format(token)) == (frame.format(f"[redacted:{kind}]"), [kind])


@pytest.mark.parametrize(("kind", "frame", "secret"), PLACES)
def test_a_secret_is_known_by_its_place(kind, frame, secret):
    assert redact(frame.format(secret)) == (frame.format(f"[redacted:{kind}]"), [kind])


@pytest.mark.parametrize(
    "block",
    [
        "\n".join(KEY_LINES),
        "\r\n    ".join(KEY_LINES),
        " ".join(KEY_LINES),
        json.dumps("\n".join(KEY_LINES))[1:-1].replace("/", "\\/"),
        "\n".join(
            [BEGIN, "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,0A", "", *KEY_LINES[1:]]
        ),
        "\n".join(KEY_LINES[:3]),
    ],
)
def test_a_private_key_goes_and_the_text_around_it_stays(block):
    assert redact(f"Key: {block}\nAsk Ines.")[0] == "Key: [redacted:private_key]\nAsk Ines."


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == (text, [])


def test_kinds_are_sorted_and_distinct():
    text = " ".join(token for _, token in TOKENS)
    assert redact(text)[1] == sorted({kind for kind, _ in TOKENS})


def test_metadata_is_redacted_by_name_and_by_content_without_changing_the_original():
    kept = {"key": "home", "token_count": "12", "max_tokens": 5, "secret": True, "token": "${T}"}
    value = {"db": [{"Password": "heron"}], "apiKey": ["abc"], "note": TOKENS[0][1], **kept}
    original = json.dumps(value)

    assert redact_value(value) == (
        {
            "db": [{"Password": "[redacted:password]"}],
            "apiKey": ["[redacted:secret]"],
            "note": "[redacted:openai_key]",
            **kept,
        },
        ["openai_key", "password", "secret"],
    )
    assert json.dumps(value) == original


def test_a_token_used_as_a_name_is_redacted_and_no_entry_is_lost():
    value = {"gh" + "p_" + noise(length): length for length in (36, 37)}
    assert redact_value(value)[0] == {
        "[redacted:github_token]": 36,
        "[redacted:github_token] 2": 37,
    }


def test_metadata_may_be_nested_deeply():
    value = {"password": "heron"}
    for _ in range(5000):
        value = [value]
    assert redact_value(value)[1] == ["password"]


PIECES = [
    *(token for _, token in TOKENS[:5]),
    *(frame.format(secret) for _, frame, secret in PLACES),
    *("password", "token", " is ", "Bearer ", "://", PASSWORD, "[redacted:secret]", *KEY_LINES),
    *" \n=:@\"'\\",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join))
def test_redacting_twice_changes_nothing_more(text):
    once, _ = redact(text)
    assert redact(once) == (once, [])


@pytest.mark.parametrize("piece", ["a", "-", "eyJ", "://a:", "password ", "token=", 'pwd="', BEGIN])
def test_long_repeats_are_read_to_the_end(piece):
    text = piece * (200_000 // len(piece)) + "\n" + TOKENS[0][1]
    assert redact(text)[0].endswith("\n[redacted:openai_key]")
