"""What each memory page asks of a visitor to another space. A route not listed is for owners."""

from core.pages.visiting import Needs
from core.visits import Level

_READING = """
    dashboard search ask memories memory memory_diagram attachment attachment_thumbnail timeline
    conflicts conflicts_automatic conflicts_settled decisions decision diagnostics sources
    upkeep upkeep_run map map_top map_branch map_trail map_search map_panel
    graph graph_overview graph_search graph_around graph_path
"""
# Editing is not here: it could give a shared memory another author, source or date.
_TENDING = """
    conflict_settle memory_pin memory_feedback memory_correct memory_dismiss memory_delete
    map_pin map_nest map_delete decision_dismiss decision_delete
    transfer map_export map_export_progress jobs job job_cancel
"""

NEEDS = {
    **dict.fromkeys(_READING.split(), Needs(see=Level.READ)),
    **dict.fromkeys(_TENDING.split(), Needs(see=Level.TEND, act=Level.TEND)),
}
