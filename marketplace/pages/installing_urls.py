"""The routes of installing."""

from django.urls import path

from marketplace.pages import installing

_ONE = "marketplace/installed/<slug:uid>/"

urlpatterns = [
    path("marketplace/installed/", installing.installations, name="installations"),
    path(_ONE, installing.show, name="installation"),
    path(f"{_ONE}review/", installing.review, name="installation_review"),
    path(f"{_ONE}update/", installing.update, name="installation_update"),
    path(f"{_ONE}uninstall/", installing.uninstall, name="installation_uninstall"),
    path("marketplace/<slug:uid>/install/", installing.install, name="listing_install"),
]
