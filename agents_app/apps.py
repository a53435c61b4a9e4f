from django.apps import AppConfig


class AgentsConfig(AppConfig):
    name = "agents_app"
    verbose_name = "Agents"

    def ready(self) -> None:
        from agents_app.wire import recording
        from core import hooks

        hooks.tool_called.register(recording.record_tool_call)
