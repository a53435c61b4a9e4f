"""How a client that knows only `/mcp` finds the rest: RFC 9728, then RFC 8414."""

from typing import Any

from django.urls import reverse

from core.caller import CAPABILITIES, EVERYDAY_CAPABILITIES

MCP_PATH = "/mcp"
RESOURCE_METADATA_PATH = "/.well-known/oauth-protected-resource"
SCOPES = [name for name in CAPABILITIES if name != "manage"]
"""Without `manage`, a connection can make no key that would outlive its revocation."""
DEFAULT_SCOPES = [name for name in SCOPES if name in EVERYDAY_CAPABILITIES]
GRANT_TYPES = ["authorization_code", "refresh_token"]
AUTH_METHODS = ["none", "client_secret_post", "client_secret_basic"]


def challenge(server: str, *, refused: bool) -> str:
    """The `WWW-Authenticate` of a 401 from MCP. `refused` is whether credentials were sent."""
    fields = {
        "realm": "Fernery",
        **({"error": "invalid_token"} if refused else {}),
        "resource_metadata": server + RESOURCE_METADATA_PATH + MCP_PATH,
        "scope": " ".join(DEFAULT_SCOPES),
    }
    return "Bearer " + ", ".join(f'{name}="{value}"' for name, value in fields.items())


def own_resource(server: str, given: str) -> str | None:
    """The usual spelling of a `resource`, if it is this server or its MCP address."""
    ours = {each.lower(): each for each in (server, server + MCP_PATH)}
    return ours.get(given.lower().removesuffix("/"))


def resource_metadata(server: str, path: str) -> dict[str, Any]:
    return {
        "resource": server + path,
        "resource_name": "Fernery",
        "authorization_servers": [server],
        # Clients ask for all that is listed here.
        "scopes_supported": DEFAULT_SCOPES,
        "bearer_methods_supported": ["header"],
    }


def server_metadata(server: str) -> dict[str, Any]:
    return {
        "issuer": server,
        "authorization_endpoint": server + reverse("oauth_authorize"),
        "token_endpoint": server + reverse("oauth_token"),
        "registration_endpoint": server + reverse("oauth_register"),
        "revocation_endpoint": server + reverse("oauth_revoke"),
        "scopes_supported": SCOPES,
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": AUTH_METHODS,
        "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
        "client_id_metadata_document_supported": True,
        "authorization_response_iss_parameter_supported": True,
    }
