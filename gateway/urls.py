from django.urls import path, re_path
from django.views.generic import TemplateView

from gateway.health import healthz
from gateway.mem0 import urls as mem0
from gateway.rest.attachments import AttachmentView
from gateway.rest.base import unknown_route
from gateway.rest.calls import McpShapedToolView, ToolView
from gateway.rest.exports import ExportView
from gateway.rest.openapi import DocumentView
from gateway.rest.routes import resource_routes
from gateway.rest.traces import OtlpView, TraceView

docs_page = TemplateView.as_view(template_name="gateway/docs.html")

# A redirect would turn a POST into a GET, so every route answers with and without its last slash.
urlpatterns = [
    *resource_routes(),
    *resource_routes(trailing_slash=False),
    re_path(r"^api/v1/attachments/(?P<uid>[^/]+)/?$", AttachmentView.as_view(), name="api-file"),
    re_path(r"^api/v1/(?P<name>[^/]+)/?$", ToolView.as_view(), name="api-tool"),
    re_path(r"^api/tool/(?P<name>[^/]+)/?$", McpShapedToolView.as_view(), name="api-mcp-tool"),
    re_path(r"^api/exports/(?P<token>[^/]+)/[^/]*$", ExportView.as_view(), name="api-export"),
    re_path(r"^api/trace/?$", TraceView.as_view(), name="api-trace"),
    re_path(r"^v1/traces/?$", OtlpView.as_view(), name="api-otlp"),
    *mem0.urlpatterns,
    path("api/openapi.json", DocumentView.as_view(), name="api-document"),
    path("api/docs/", docs_page, name="api-docs"),
    path("api/docs", docs_page),
    re_path(r"^healthz/?$", healthz, name="healthz"),
    re_path(r"^(?:api/|v1/traces)", unknown_route),
]
