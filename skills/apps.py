from django.apps import AppConfig


class SkillsConfig(AppConfig):
    name = "skills"

    def ready(self) -> None:
        from core import hooks, pages
        from skills import chat
        from skills.drafting import running, services
        from skills.hooks import draft_saved
        from skills.pages import library

        hooks.chat_briefing.register(chat.skills_in_prompt)
        hooks.run_draft.register(running.run_draft)
        hooks.memories_erasing.register(services.erase_drafts)
        draft_saved.register(services.note_saved)
        pages.waiting.add(pages.Waiting(find=library.awaiting_review, order=250))
