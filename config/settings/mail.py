"""Outgoing mail. Until a service is named, a message is printed where the operator sees the log."""

from config import environment

_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_BACKENDS = {
    "SMTP_HOST": "django.core.mail.backends.smtp",
    "RESEND_KEY": "anymail.backends.resend",
    "POSTMARK_TOKEN": "anymail.backends.postmark",
}
_security = environment.choice("SMTP_SECURITY", *_PORTS)
_named = [name for name in _BACKENDS if environment.text(name)]
_backend = _BACKENDS[_named[0]] if _named else "django.core.mail.backends.console"

SENDS_MAIL = bool(_named)
EMAIL_BACKEND = f"{_backend}.EmailBackend"
EMAIL_HOST = environment.text("SMTP_HOST")
EMAIL_PORT = environment.integer("SMTP_PORT", _PORTS[_security], minimum=1)
EMAIL_HOST_USER = environment.text("SMTP_USER")
EMAIL_HOST_PASSWORD = environment.text("SMTP_PASSWORD")
EMAIL_USE_TLS = _security == "starttls"
EMAIL_USE_SSL = _security == "tls"
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = environment.text("MAIL_FROM", "Fernery <fernery@localhost>")
ANYMAIL = {
    "RESEND_API_KEY": environment.text("RESEND_KEY"),
    "POSTMARK_SERVER_TOKEN": environment.text("POSTMARK_TOKEN"),
    "REQUESTS_TIMEOUT": EMAIL_TIMEOUT,
}

if EMAIL_PORT > 65_535:
    raise environment.BadSetting("SMTP_PORT", "must be at most 65535")
if len(_named) > 1:
    raise environment.BadSetting(_named[0], f"and FERNERY_{_named[1]} cannot both be set")
if _named and "@" not in environment.text("MAIL_FROM"):
    raise environment.BadSetting("MAIL_FROM", f"must be an address when FERNERY_{_named[0]} is set")
