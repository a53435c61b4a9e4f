from django.urls import path

from accounts.connectors import endpoints, pages
from accounts.connectors.discovery import MCP_PATH, RESOURCE_METADATA_PATH

_RESOURCE = RESOURCE_METADATA_PATH.lstrip("/")

urlpatterns = [
    path(_RESOURCE, endpoints.resource_metadata, name="oauth_resource"),
    path(
        _RESOURCE + MCP_PATH,
        endpoints.resource_metadata,
        {"path": MCP_PATH},
        name="oauth_mcp_resource",
    ),
    path(".well-known/oauth-authorization-server", endpoints.server_metadata, name="oauth_server"),
    path("oauth/authorize", pages.authorize, name="oauth_authorize"),
    path("oauth/register", endpoints.register, name="oauth_register"),
    path("oauth/token", endpoints.token, name="oauth_token"),
    path("oauth/revoke", endpoints.revoke, name="oauth_revoke"),
]
