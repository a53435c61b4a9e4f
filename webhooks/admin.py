from django.contrib import admin

from core.admin import ViewAdmin
from webhooks.models import Delivery, Webhook


@admin.register(Webhook)
class WebhookAdmin(ViewAdmin):
    list_display = ["uid", "user", "host", "status", "silences", "delivered_at"]
    list_filter = ["stopped"]
    list_select_related = ["user"]
    search_fields = ["uid__exact", "user__email"]
    secret_fields = ["url", "salt", "former_salt"]


@admin.register(Delivery)
class DeliveryAdmin(ViewAdmin):
    list_display = ["uid", "webhook", "type", "status", "tries", "created_at"]
    list_filter = ["status"]
    list_select_related = ["webhook"]
    search_fields = ["uid__exact", "webhook__uid__exact"]
    plain_fields = ["data", "attempts"]
