"""The resources under `/api/v1/`."""

from django.urls import URLPattern, URLResolver
from rest_framework.routers import SimpleRouter

from gateway.rest.agents import Agents
from gateway.rest.collections import Collections
from gateway.rest.grants import Grants
from gateway.rest.installations import Installations, Installing
from gateway.rest.keys import Keys
from gateway.rest.listings import Listings
from gateway.rest.me import Me
from gateway.rest.orgs import WITHIN_AN_ORGANISATION, Organisations
from gateway.rest.skills import Skills
from gateway.rest.sources import Sources
from gateway.rest.webhooks import Webhooks

RESOURCES = {
    "me": Me,
    "keys": Keys,
    "collections": Collections,
    "sources": Sources,
    "agents": Agents,
    "grants": Grants,
    "orgs": Organisations,
    "skills": Skills,
    "listings/installed": Installations,
    "listings": Listings,
    "webhooks": Webhooks,
}


def resource_routes(*, trailing_slash: bool = True) -> list[URLPattern | URLResolver]:
    router = SimpleRouter(trailing_slash=trailing_slash)
    for name, resource in RESOURCES.items():
        basename = f"api-{name}" if trailing_slash else f"api-{name}-bare"
        router.register(f"api/v1/{name}", resource, basename)
    for name, nested in WITHIN_AN_ORGANISATION.items():
        basename = f"api-org-{name}" if trailing_slash else f"api-org-{name}-bare"
        router.register(f"api/v1/orgs/(?P<org>[^/.]+)/{name}", nested, basename)
    basename = "api-install" if trailing_slash else "api-install-bare"
    router.register("api/v1/listings/(?P<listing>[^/.]+)/install", Installing, basename)
    return router.urls
