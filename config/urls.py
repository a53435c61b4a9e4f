from django.urls import include, path

urlpatterns = [
    path("", include("gateway.urls")),
    path("", include("config.page_urls")),
]
