"""What every app's pages share: the view wrapper, form fields, navigation and the dashboard."""

from core.pages.registry import NavEntry, Panel, navigation, panels
from core.pages.views import errors_on, page, submitted, wants_fragment

__all__ = [
    "NavEntry",
    "Panel",
    "errors_on",
    "navigation",
    "page",
    "panels",
    "submitted",
    "wants_fragment",
]
