from django.urls import path

from core.pages import NavEntry, Waiting, navigation, waiting
from webhooks.pages import views

urlpatterns = [
    path("app/webhooks/", views.webhook_list, name="webhooks"),
    path("app/webhooks/new/", views.new_webhook, name="webhook_new"),
    path("app/webhooks/<str:uid>/", views.webhook_detail, name="webhook"),
    path("app/webhooks/<str:uid>/edit/", views.edit_webhook, name="webhook_edit"),
    path("app/webhooks/<str:uid>/rotate/", views.rotate_secret, name="webhook_rotate"),
    path("app/webhooks/<str:uid>/delete/", views.delete_webhook, name="webhook_delete"),
]

navigation.add(
    NavEntry(label="Webhooks", icon="webhook", route="webhooks", section="Connect", order=705)
)
waiting.add(Waiting(find=views.stopped_webhooks, order=350))
