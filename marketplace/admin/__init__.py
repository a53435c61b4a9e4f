from marketplace.admin import listings, moderation

__all__ = ["listings", "moderation"]
