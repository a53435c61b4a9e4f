"""Authenticator apps, recovery codes and passkeys."""

import base64
import ipaddress
import logging
import secrets
from urllib.parse import urlsplit

from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from cryptography.fernet import Fernet, InvalidToken
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from accounts.models import User

logger = logging.getLogger(__name__)


class FactorAdapter(DefaultMFAAdapter):
    # allauth says this of a passkey too.
    error_messages = DefaultMFAAdapter.error_messages | {
        "incorrect_code": "That was not accepted. Try again, or use another way."
    }

    def encrypt(self, text: str) -> str:
        """A copy of the database alone must not make codes."""
        return _cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return _cipher().decrypt(encrypted_text).decode()
        except InvalidToken:
            logger.error(
                "A second factor was stored under another FERNERY_SECRET_KEY. Restore that key, "
                "or run `fernery login-link --reset-2fa`."
            )
            # A secret that nobody holds: the account still asks for a code, and none is right.
            return base64.b32encode(secrets.token_bytes(20)).decode()

    def generate_authenticator_name(self, user: User, type: str) -> str:
        return f"Passkey {Authenticator.objects.filter(user=user, type=type).count() + 1}"


def passkeys_work(request: HttpRequest) -> bool:
    """Browsers bind a passkey to a name, never an IP address, and want HTTPS but for localhost."""
    host = urlsplit(f"//{request.get_host()}").hostname or ""
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return request.is_secure() or host == "localhost"
    return False


def _cipher() -> Fernet:
    key = salted_hmac("second factors", "", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
