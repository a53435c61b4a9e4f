"""Templates, static files, cookies and the admin."""

from pathlib import Path

from csp.constants import NONE, SELF

PAGE_APPS = [
    "django.contrib.admin",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.github",
    "allauth.socialaccount.providers.google",
    "allauth.socialaccount.providers.openid_connect",
    "allauth.usersessions",
    "csp",
    "django_htmx",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "core.pages.static.StaticFiles",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "accounts.signin.devices.LastSeen",
    "django_htmx.middleware.HtmxMiddleware",
    "core.pages.outages.RedisOutage",
]

# A wheel carries the templates and the manual inside this package; a checkout has them beside it.
_config = Path(__file__).resolve().parents[1]
CONTENT_DIR = _config if (_config / "templates").is_dir() else _config.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [CONTENT_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "core.pages.visiting.visit_context",
                "config.demo.account.banner",
            ],
        },
    }
]

# Served from where the apps keep them, so that nothing has to be collected first.
STATIC_URL = "/static/"
STATICFILES_DIRS = [("manual", CONTENT_DIR / "docs" / "images")]
WHITENOISE_USE_FINDERS = True
WHITENOISE_ALLOW_ALL_ORIGINS = False
WHITENOISE_AUTOREFRESH = False

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

# The edit form sends a text twice, as it was and as it is, at up to 12 bytes a character.
DATA_UPLOAD_MAX_MEMORY_SIZE = 8 * 1024 * 1024

# Browsers share cookies between ports, so the defaults would collide with other local projects.
SESSION_COOKIE_NAME = "fernery_session"
CSRF_COOKIE_NAME = "fernery_csrf"
