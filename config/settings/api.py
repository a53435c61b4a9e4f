"""Accounts, REST and the OpenAPI document."""

API_APPS = ["accounts", "gateway", "rest_framework", "drf_spectacular", "drf_spectacular_sidecar"]
AUTH_USER_MODEL = "accounts.User"
