"""What every app's pages share: the view wrapper, form fields, navigation and the dashboard."""

from core.pages.registry import (
    EXAMPLES_SHOWN,
    Example,
    Matter,
    MemoryPanel,
    NavEntry,
    Panel,
    Tab,
    Waiting,
    account_tabs,
    memory_panels,
    navigation,
    panels,
    waiting,
)
from core.pages.views import errors_on, page, submitted, visit_of, wants_fragment
from core.pages.visiting import url_in

__all__ = [
    "EXAMPLES_SHOWN",
    "Example",
    "Matter",
    "MemoryPanel",
    "NavEntry",
    "Panel",
    "Tab",
    "Waiting",
    "account_tabs",
    "errors_on",
    "memory_panels",
    "navigation",
    "page",
    "panels",
    "submitted",
    "url_in",
    "visit_of",
    "waiting",
    "wants_fragment",
]
