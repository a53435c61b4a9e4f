from django.urls import re_path

from gateway.mem0 import views

UNSUPPORTED = r"^(?:v[123]/(?!traces)|api/v1/(?:orgs/organizations|webhooks/projects)/)"

urlpatterns = [
    re_path(r"^v1/ping/?$", views.Ping.as_view(), name="api-mem0-ping"),
    re_path(r"^v3/memories/add/?$", views.Adding.as_view(), name="api-mem0-add"),
    re_path(r"^v3/memories/search/?$", views.Searching.as_view(), name="api-mem0-search"),
    re_path(r"^v3/memories/?$", views.Listing.as_view(), name="api-mem0-list"),
    re_path(r"^v1/memories/?$", views.All.as_view(), name="api-mem0-all"),
    re_path(r"^v1/memories/(?P<id>[^/]+)/?$", views.One.as_view(), name="api-mem0-one"),
    re_path(
        r"^v1/memories/(?P<id>[^/]+)/history/?$", views.History.as_view(), name="api-mem0-history"
    ),
    re_path(r"^v1/batch/?$", views.Batches.as_view(), name="api-mem0-batch"),
    re_path(r"^v1/entities/?$", views.Entities.as_view(), name="api-mem0-entities"),
    re_path(
        r"^v2/entities/(?P<kind>[a-z]+)/(?P<name>[\s\S]+)/$",
        views.Entity.as_view(),
        name="api-mem0-entity",
    ),
    re_path(r"^v1/feedback/?$", views.Rating.as_view(), name="api-mem0-feedback"),
    re_path(UNSUPPORTED, views.unsupported),
]
