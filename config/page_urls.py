"""Every address that a person opens in a browser."""

from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import include, path

from config.site import views as site
from core.pages import NavEntry, navigation, switcher

admin.site.site_header = admin.site.site_title = "Fernery admin"

urlpatterns = [
    path("", site.landing, name="home"),
    path("manual/", site.manual_page, name="manual"),
    path("manual/search/", site.manual_search, name="manual_search"),
    path("manual/<slug:name>/", site.manual_page, name="manual_page"),
    path("", include("accounts.pages.urls")),
    path("", include("accounts.connectors.urls")),
    path("", include("accounts.privacy.pages.urls")),
    path("", include("memory.pages.urls")),
    path("app/spaces/", switcher.spaces, name="spaces"),
    path("", include("agents_app.pages.urls")),
    path("", include("orgs.pages.urls")),
    path("", include("skills.pages.urls")),
    path("", include("marketplace.pages.urls")),
    path("", include("webhooks.pages.urls")),
    path("", include("companion.pages.urls")),
    path("", include("billing.pages.urls")),
    path("", include("operations.urls")),
    # Ahead of the admin's own, which would take passwords without allauth's rate limit.
    path("admin/login/", secure_admin_login(admin.site.login)),
    path("admin/", admin.site.urls),
]

navigation.add(
    NavEntry(label="API", icon="braces", route="api-docs", section="Connect", order=710),
    NavEntry(label="Manual", icon="book-open", route="manual", section="Connect", order=720),
    NavEntry(
        label="Admin",
        icon="shield",
        route="admin:index",
        section="Server",
        order=900,
        visible=lambda request: request.user.is_staff,
    ),
)
