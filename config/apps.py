from importlib import import_module

from django.apps import AppConfig


class ServerConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        # Without this, `shared_task` would publish to Celery's built-in default broker.
        import_module("config.celery")
