from marketplace.admin import installations, listings, moderation

__all__ = ["installations", "listings", "moderation"]
