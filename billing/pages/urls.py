from django.conf import settings
from django.urls import path

from billing.pages import notices, views
from billing.pages.webhook import stripe_webhook
from core import pages
from orgs.pages import frame

_WITHIN = [
    ("", views.show, ""),
    ("checkout/", views.checkout, "_checkout"),
    ("portal/", views.portal, "_portal"),
    ("return/", views.come_back, "_return"),
]
_HOLDERS = [("accounts/billing/", "billing"), ("app/orgs/<slug:org>/billing/", "org_billing")]

urlpatterns = [
    path("stripe/webhook/", stripe_webhook, name="stripe_webhook"),
    *(
        path(start + rest, view, name=name + suffix)
        for start, name in _HOLDERS
        for rest, view, suffix in _WITHIN
    ),
]

pages.account_tabs.add(
    pages.Tab(label="Billing", route="billing", order=450, visible=lambda _: settings.BILLING)
)
frame.tabs.append(
    frame.Tab(
        label="Billing",
        route="org_billing",
        order=80,
        visible=lambda standing: settings.BILLING and standing.owns,
    )
)
pages.waiting.add(pages.Waiting(find=notices.matters, order=10))
