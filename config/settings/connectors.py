"""django-oauth-toolkit, held to RFC 9700. The server is put together in accounts.connectors."""

from core import limits

# Its own models, named here because migrations that point at them look for these settings.
OAUTH2_PROVIDER_APPLICATION_MODEL = "oauth2_provider.Application"
OAUTH2_PROVIDER_GRANT_MODEL = "oauth2_provider.Grant"

OAUTH2_PROVIDER = {
    "AUTHORIZATION_CODE_EXPIRE_SECONDS": limits.CODE_SECONDS,
    "REFRESH_TOKEN_EXPIRE_SECONDS": limits.CONNECTION_IDLE_DAYS * 86_400,
    "REFRESH_TOKEN_REUSE_PROTECTION": True,
    # Loopback and an app's own scheme are let through by accounts.connectors.redirects.
    "ALLOWED_REDIRECT_URI_SCHEMES": ["https"],
    "ALLOW_LOCALHOST_LOOPBACK": True,
    "COMPLIANT_BCP_RFC9700_ACCESS_TOKEN_TRANSPORT": True,
    "COMPLIANT_BCP_RFC9700_AUTHZ_RESPONSE_ISS": True,
    "COMPLIANT_BCP_RFC9700_IMPLICIT_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PASSWORD_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PKCE_METHOD": True,
    "COMPLIANT_BCP_RFC9700_TOKEN_STORAGE": True,
}
