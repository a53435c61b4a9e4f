from django.apps import AppConfig
from django.db.models.signals import post_delete, pre_delete


class AgentsConfig(AppConfig):
    name = "agents_app"
    verbose_name = "Agents"

    def ready(self) -> None:
        from accounts.connectors.targets import more_targets
        from agents_app import connecting
        from agents_app.chat import conversations, erasing
        from agents_app.pages import visiting, waiting
        from agents_app.services import agents, grants, offers
        from agents_app.wire import recording, retention
        from core import hooks, pages

        hooks.tool_called.register(recording.record_tool_call)
        hooks.housekeeping.register(retention.drop_old_events)
        post_delete.connect(retention.forget_agent, sender=self.get_model("Agent"))
        more_targets.register(connecting.agent_targets)
        hooks.visits.register(visiting.visit_agent)
        hooks.destinations.register(visiting.agent_spaces)
        pages.waiting.add(
            pages.Waiting(find=waiting.offers, order=100),
            pages.Waiting(find=waiting.refusals, order=300),
        )
        # A signal, because deleting a user deletes its agents without calling any service.
        post_delete.connect(agents.erase_space, sender=self.get_model("Agent"))
        hooks.space_account.register(agents.account_of_space)
        hooks.memories_erasing.register(offers.erase_offers)
        hooks.memories_erasing.register(erasing.erase_memories)
        hooks.memories_erased.register(erasing.erase_remaining)
        hooks.quotes_erased.register(erasing.erase_ids)
        pre_delete.connect(conversations.before_deleting, sender=self.get_model("Conversation"))
        hooks.housekeeping.register(conversations.drop_unused_conversations)
        hooks.housekeeping.register(offers.drop_expired_offers)
        hooks.housekeeping.register(grants.drop_expired_grants)
