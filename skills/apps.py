from django.apps import AppConfig


class SkillsConfig(AppConfig):
    name = "skills"

    def ready(self) -> None:
        from core import hooks, pages
        from skills import chat
        from skills.pages import library

        hooks.chat_briefing.register(chat.skills_in_prompt)
        pages.waiting.add(pages.Waiting(find=library.awaiting_review, order=250))
