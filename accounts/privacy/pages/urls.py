from django.urls import path

from accounts.privacy.pages import views
from core.pages import Tab, account_tabs

urlpatterns = [
    path("privacy", views.public_notice, name="privacy"),
    path("privacy/", views.public_notice),
    path("accounts/privacy/", views.privacy, name="account_privacy"),
    path("accounts/privacy/export/", views.start_export, name="account_export"),
    path("accounts/privacy/export/<str:uid>/", views.download_export, name="account_download"),
    path("accounts/privacy/delete/", views.delete_account, name="account_delete"),
    path("accounts/deleted/", views.deleted, name="account_deleted"),
    path("accounts/audit/", views.audit_log, name="account_audit"),
]

account_tabs.add(
    Tab(label="Audit log", route="account_audit", order=700),
    Tab(label="Privacy", route="account_privacy", order=800),
)
