import pytest
from django.core.cache import cache
from django.test import Client

from accounts.models import User
from accounts.services.addresses import mark_confirmed
from core import hooks

PASSWORD = "fiddlehead unfurling"


@pytest.fixture(autouse=True)
def _quick_and_apart(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
    cache.clear()


@pytest.fixture
def mail_on(db, settings, mailoutbox):
    """As config.settings.signin has it when a mail service is named."""
    settings.SENDS_MAIL = settings.ACCOUNT_PREVENT_ENUMERATION = True
    settings.ACCOUNT_EMAIL_NOTIFICATIONS = True
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
    return mailoutbox


@pytest.fixture
def ines(db):
    user = User.objects.create_user("ines@example.com", PASSWORD)
    mark_confirmed(user)
    return user


@pytest.fixture
def logged(monkeypatch):
    """What was audited, as (action, subject)."""
    lines, hook = [], hooks.Hook()
    hook.register(lambda event: lines.append((event.action, event.subject)))
    monkeypatch.setattr(hooks, "audited", hook)
    return lines


def sign_in(email="ines@example.com", password=PASSWORD, browser=None, **options):
    browser = browser or Client(**options)
    browser.post("/accounts/login/", {"login": email, "password": password})
    return browser


def is_in(browser):
    return browser.get("/accounts/security/").status_code == 200
