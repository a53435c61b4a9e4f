from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import pre_delete


class BillingConfig(AppConfig):
    name = "billing"

    def ready(self) -> None:
        from billing import ceiling, leaving
        from core import hooks

        hooks.memories_planned.register(ceiling.expect)
        hooks.memories_added.register(ceiling.admit)
        hooks.may_derive.register(ceiling.may_derive)
        hooks.account_exporting.register(leaving.exported)
        hooks.account_consequences.register(leaving.consequences)
        hooks.account_deleting.register(leaving.release_account)
        # A signal, because an organisation also goes with its last member, and from the admin.
        pre_delete.connect(leaving.release_organisation, sender="orgs.Organisation")
        if settings.BILLING:
            from billing.payments import client

            client.configure()
