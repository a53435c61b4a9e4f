"""The product's areas, REST and the OpenAPI document."""

API_APPS = [
    "accounts",
    "oauth2_provider",
    "accounts.connectors",
    "accounts.privacy",
    "agents_app",
    "orgs",
    "skills",
    "marketplace",
    "webhooks",
    "companion",
    "billing",
    "gateway",
    "operations",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
AUTH_USER_MODEL = "accounts.User"

# The views read the key and the body themselves (gateway.rest.base); these shape the document.
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": [],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Fernery",
    "DESCRIPTION": "Long-term memory for AI agents. This document lists only what you may call.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "POSTPROCESSING_HOOKS": [],
    # That check reads every route without a caller, which no document here is made from.
    "ENABLE_DJANGO_DEPLOY_CHECK": False,
}
