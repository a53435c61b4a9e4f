"""Signing in, by django-allauth. What needs mail is on only when mail is."""

from typing import Any

from config import environment
from config.settings.mail import SENDS_MAIL

LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/app/"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
PASSWORD_RESET_TIMEOUT = 3600

ACCOUNT_ADAPTER = "accounts.signin.adapter.AccountAdapter"
ACCOUNT_FORMS = {
    "signup": "accounts.signin.forms.SignupForm",
    "reset_password": "accounts.signin.forms.ResetPasswordForm",
    "add_email": "accounts.signin.forms.ChangeAddressForm",
}
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if SENDS_MAIL else "none"
ACCOUNT_EMAIL_CONFIRMATION_EXPIRE_DAYS = 3
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
ACCOUNT_EMAIL_NOTIFICATIONS = SENDS_MAIL
# Hiding that an address is taken means telling its owner by e-mail instead.
ACCOUNT_PREVENT_ENUMERATION = SENDS_MAIL
ACCOUNT_REAUTHENTICATION_REQUIRED = True
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]
ACCOUNT_REAUTHENTICATION_TIMEOUT = 300

MFA_ADAPTER = "accounts.signin.factors.FactorAdapter"
MFA_SUPPORTED_TYPES = ["totp", "recovery_codes", "webauthn"]
MFA_PASSKEY_LOGIN_ENABLED = True
MFA_TOTP_ISSUER = "Fernery"
MFA_TOTP_TOLERANCE = 1
# With mail, an unconfirmed account cannot sign in to add a factor. Without, none is confirmed.
MFA_ALLOW_UNVERIFIED_EMAIL = True

SOCIALACCOUNT_ADAPTER = "accounts.signin.social.SocialAdapter"
SOCIALACCOUNT_REQUESTS_TIMEOUT = 10


def _provider(prefix: str, name: str, **options: Any) -> dict[str, Any] | None:
    client, secret = (environment.text(f"{prefix}_CLIENT_{part}") for part in ("ID", "SECRET"))
    if bool(client) != bool(secret):
        together = f"and FERNERY_{prefix}_CLIENT_SECRET go together"
        raise environment.BadSetting(f"{prefix}_CLIENT_ID", together)
    app = {"provider_id": prefix.lower(), "name": name, "client_id": client, "secret": secret}
    return {"APP": app | {"settings": options}, "OAUTH_PKCE_ENABLED": True} if client else None


_issuer = environment.http_url("OIDC_ISSUER")
_offered = {
    "github": _provider("GITHUB", "GitHub"),
    "google": _provider("GOOGLE", "Google"),
    "openid_connect": _provider(
        "OIDC",
        environment.text("OIDC_NAME", "Single sign-on"),
        server_url=_issuer,
        verified_email=environment.choice("OIDC_TRUST_EMAIL", "off", "on") == "on",
    ),
}
if bool(_issuer) != bool(_offered["openid_connect"]):
    raise environment.BadSetting("OIDC_ISSUER", "and FERNERY_OIDC_CLIENT_ID go together")
SOCIALACCOUNT_PROVIDERS = {name: given for name, given in _offered.items() if given}
