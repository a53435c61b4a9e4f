"""Logs, metrics and the alert."""

from urllib.parse import urlsplit

from config import environment

_SHORTEST_TOKEN = 16
_ALERT_HOSTS = {
    "hooks.slack.com": "slack",
    "discord.com": "discord",
    "discordapp.com": "discord",
    "ntfy.sh": "ntfy",
}

METRICS_TOKEN = environment.text("METRICS_TOKEN")
if 0 < len(METRICS_TOKEN) < _SHORTEST_TOKEN:
    raise environment.BadSetting("METRICS_TOKEN", f"must have {_SHORTEST_TOKEN} characters or more")

ALERT_URL = environment.http_url("ALERT_URL")
ALERT_KEY = environment.text("ALERT_KEY")
ALERT_ERRORS = environment.integer("ALERT_ERRORS", 5, minimum=1)
ALERT_PERCENT = environment.integer("ALERT_PERCENT", 5)
ALERT_FORMAT = environment.choice("ALERT_FORMAT", "auto", "slack", "discord", "ntfy")
if ALERT_PERCENT > 100:
    raise environment.BadSetting("ALERT_PERCENT", "must be 100 or less")
if ALERT_URL and ALERT_FORMAT == "auto":
    ALERT_FORMAT = _ALERT_HOSTS.get(urlsplit(ALERT_URL).hostname or "", "")
    if not ALERT_FORMAT:
        raise environment.BadSetting(
            "ALERT_FORMAT", "must be slack, discord or ntfy: FERNERY_ALERT_URL does not tell which"
        )
if ALERT_URL and ALERT_FORMAT == "ntfy" and not urlsplit(ALERT_URL).path:
    raise environment.BadSetting("ALERT_URL", "must end with the name of an ntfy topic")

_level = environment.choice("LOG_LEVEL", "warning", "debug", "info", "error").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"()": "operations.logs.PlainFormatter"},
        "json": {"()": "operations.logs.JsonFormatter"},
    },
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": environment.choice("LOG_FORMAT", "plain", "json"),
        },
        "problems": {"class": "operations.problems.Recorder", "level": "ERROR"},
    },
    "root": {"handlers": ["stderr", "problems"], "level": _level},
    "loggers": {
        "django": {"handlers": [], "level": _level},
        # A 4xx is the caller's business, and is logged by Django as a warning.
        "django.request": {"level": "ERROR"},
    },
}
