import pytest

from tests.pages.markup import words

pytestmark = pytest.mark.django_db


def test_a_plain_installation_names_nobody(client):
    page = words(client.get("/privacy"))
    for said in ("has not given their name", "No other service", "does not encrypt them"):
        assert said in page
    assert "keeps the last 3" in page
    assert all(said in page for said in ("Daily counts of your use", "400 days"))


def test_it_follows_the_settings_and_shows_no_secret_or_private_name(client, settings, bucket):
    for name, value in {
        "OPERATOR_NAME": "Orchard <Co>",
        "OPERATOR_CONTACT": "privacy@example.org",
        "LLM_URL": "https://me:hunter2@models.example.com/hunter2/v1",
        "EMBEDDER": "openai:small",
        "EMBEDDER_URL": "http://10.1.2.3:8080/v1",
        "SEARXNG_URL": "http://searx-hunter2:8080",
        "SENDS_MAIL": True,
        "EMAIL_BACKEND": "anymail.backends.postmark.EmailBackend",
        "BILLING": True,
        "SOCIALACCOUNT_PROVIDERS": {"github": {"APP": {"name": "GitHub", "secret": "hunter2"}}},
        "ALERT_URL": "https://alerts.example.com/hunter2",
        "ALERT_FORMAT": "slack",
        "FILE_KEYS": [bytes(32)],
        "CHAT_DAYS": 14,
        "BACKUP_BEFORE_MIGRATING": False,
    }.items():
        setattr(settings, name, value)
    answer = client.get("/privacy/")
    for said in (
        *("Orchard <Co>", "models.example.com", "own network", "Postmark", "Stripe", "GitHub"),
        *("Slack", "S3 bucket", "encrypts each", "14 days after", "makes no backups"),
    ):
        assert said in words(answer)
    assert 'href="mailto:privacy@example.org"' in answer.text
    assert "hunter2" not in answer.text
    assert "10.1.2.3" not in answer.text
