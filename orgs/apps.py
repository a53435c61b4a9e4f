from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_delete, pre_delete


class OrgsConfig(AppConfig):
    name = "orgs"
    verbose_name = "Organisations"

    def ready(self) -> None:
        from core import hooks
        from orgs import places, reach
        from orgs.claims import asking
        from orgs.lineage import erasing, roots
        from orgs.services import following, inviting, members

        hooks.widen_caller.register(reach.widen)
        hooks.visits.register(places.visit)
        hooks.destinations.register(places.destinations)
        hooks.space_account.register(places.answering_user)
        hooks.housekeeping.register(inviting.drop_old_invitations)
        hooks.housekeeping.register(asking.sweep)
        hooks.memories_erasing.register(erasing.forget_memories)
        hooks.quoted_models.register(lambda: self.get_model("Claim"))
        hooks.quoted_models.register(lambda: self.get_model("Activity"))
        hooks.memory_changed.register(roots.note_rewording)
        hooks.memories_erasing.register(following.forget)
        hooks.memory_changed.register(following.follow_change)
        # Signals, because a queryset and the admin delete rows without calling `User.delete`.
        pre_delete.connect(members.before_user_goes, sender=settings.AUTH_USER_MODEL)
        post_delete.connect(members.after_user_went, sender=settings.AUTH_USER_MODEL)
