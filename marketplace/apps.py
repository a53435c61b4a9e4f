from django.apps import AppConfig


class MarketplaceConfig(AppConfig):
    name = "marketplace"

    def ready(self) -> None:
        from core import hooks
        from marketplace.publishing import erasing

        hooks.memories_erasing.register(erasing.erase_items)
