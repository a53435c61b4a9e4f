from django.apps import AppConfig
from django.db.models.signals import post_delete


class AccountsConfig(AppConfig):
    name = "accounts"

    def ready(self) -> None:
        from accounts.services import links, usage, users
        from accounts.services.invitations import drop_expired_invitations
        from accounts.signin import devices, events
        from core import hooks

        # A signal, because a queryset and the admin delete rows without calling `User.delete`.
        post_delete.connect(users.erase_space, sender=self.get_model("User"))
        hooks.housekeeping.register(links.drop_expired_links)
        hooks.housekeeping.register(drop_expired_invitations)
        hooks.housekeeping.register(devices.drop_ended_sessions)
        events.connect()
        hooks.charge_tokens.register(usage.charge_tokens)
        hooks.tokens_used.register(usage.tokens_used)
