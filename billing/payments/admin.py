"""Of dj-stripe's admin, which can change things at Stripe and shows the key, two lists to read."""

from importlib import import_module

from django.apps import apps
from django.contrib import admin
from djstripe.models import Event, Subscription

from core.admin import ViewAdmin


class SubscriptionAdmin(ViewAdmin):
    list_display = ["id", "customer_id", "status", "created"]
    search_fields = ["id__exact", "customer__id__exact"]
    plain_fields = ["stripe_data", "metadata"]


class EventAdmin(ViewAdmin):
    list_display = ["id", "type", "created"]
    search_fields = ["id__exact", "type", "data__customer"]
    plain_fields = ["data", "stripe_data", "metadata", "idempotency_key"]


def narrow() -> None:
    import_module("djstripe.admin")
    for model in apps.get_app_config("djstripe").get_models():
        if admin.site.is_registered(model):
            admin.site.unregister(model)
    admin.site.register(Subscription, SubscriptionAdmin)
    admin.site.register(Event, EventAdmin)
