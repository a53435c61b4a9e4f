"""Outgoing mail. Until a server is named, a message is printed where the operator sees the log."""

from config import environment

_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_security = environment.choice("SMTP_SECURITY", *_PORTS)

EMAIL_HOST = environment.text("SMTP_HOST")
EMAIL_BACKEND = f"django.core.mail.backends.{'smtp' if EMAIL_HOST else 'console'}.EmailBackend"
EMAIL_PORT = environment.integer("SMTP_PORT", _PORTS[_security], minimum=1)
EMAIL_HOST_USER = environment.text("SMTP_USER")
EMAIL_HOST_PASSWORD = environment.text("SMTP_PASSWORD")
EMAIL_USE_TLS = _security == "starttls"
EMAIL_USE_SSL = _security == "tls"
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = environment.text("MAIL_FROM", "Fernery <fernery@localhost>")
INVITED_SIGNUP = environment.choice("INVITED_SIGNUP", "staff", "anyone", "nobody")

if EMAIL_PORT > 65_535:
    raise environment.BadSetting("SMTP_PORT", "must be at most 65535")
if EMAIL_HOST and "@" not in environment.text("MAIL_FROM"):
    raise environment.BadSetting("MAIL_FROM", "must be an address when FERNERY_SMTP_HOST is set")
