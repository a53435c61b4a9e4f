"""What the editor tells those who send it drafts."""

from collections.abc import Callable

from core.caller import Caller
from core.hooks import Hook
from skills.models import Skill

draft_saved: Hook[Callable[[Caller, str, Skill], None]] = Hook()
"""Called once a draft has become a skill, with its `draft_id` as the browser sent it back."""
