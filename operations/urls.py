from django.contrib import admin
from django.urls import path, re_path

from core.pages import Tab, account_tabs
from operations.metrics import metrics
from operations.status import status
from operations.use.page import use

urlpatterns = [
    re_path(r"^metrics/?$", metrics, name="metrics"),
    path("admin/status/", admin.site.admin_view(status), name="status"),
    path("accounts/use/", use, name="use"),
]

account_tabs.add(Tab(label="Use", route="use", order=300))
