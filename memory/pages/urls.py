from django.urls import path

from core.pages import NavEntry, Panel, Waiting, navigation, panels, waiting
from core.pages.visiting import visitable
from memory.pages import (
    asking,
    choosing,
    conflicts,
    dashboard,
    decisions,
    detail,
    files,
    finding,
    graph,
    history,
    jobs,
    map_panel,
    map_topics,
    settings,
    sources,
    transfer,
    upkeep,
    uploads,
)
from memory.pages.levels import NEEDS
from memory.pages.waiting import in_owned_spaces

at_home = [
    path("app/", dashboard.dashboard, name="dashboard"),
    path("app/search/", finding.search, name="search"),
    path("app/memories/", finding.browse, name="memories"),
    path("app/memories/<slug:uid>/", detail.show, name="memory"),
    path("app/memories/<slug:uid>/edit/", detail.edit, name="memory_edit"),
    path("app/memories/<slug:uid>/pin/", detail.pin, name="memory_pin"),
    path("app/memories/<slug:uid>/feedback/", detail.feedback, name="memory_feedback"),
    path("app/memories/<slug:uid>/delete/", detail.delete, name="memory_delete"),
    path("app/memories/<slug:uid>/correct/", detail.correct, name="memory_correct"),
    path("app/memories/<slug:uid>/dismiss/", detail.dismiss, name="memory_dismiss"),
    path("app/memories/<slug:uid>/attach/", detail.attach, name="memory_attach"),
    path("app/memories/<slug:uid>/detach/<slug:file_uid>/", detail.detach, name="memory_detach"),
    path("app/uploads/", uploads.upload, name="upload"),
    path("app/uploads/progress/", uploads.progress, name="upload_progress"),
    path("app/sources/", sources.browse, name="sources"),
    path("app/sources/jobs/", jobs.browse, name="jobs"),
    path("app/sources/jobs/<slug:uid>/", choosing.show, name="job"),
    path("app/sources/jobs/<slug:uid>/load/", choosing.load, name="job_load"),
    path("app/sources/jobs/<slug:uid>/private/", choosing.include_private, name="job_private"),
    path("app/sources/jobs/<slug:uid>/cancel/", jobs.cancel, name="job_cancel"),
    path("app/sources/jobs/<slug:uid>/retry/", jobs.retry, name="job_retry"),
    path("app/sources/<slug:uid>/refresh/", sources.refresh, name="source_refresh"),
    path("app/sources/<slug:uid>/polling/", sources.polling, name="source_polling"),
    path("app/sources/<slug:uid>/delete/", sources.delete, name="source_delete"),
    path("app/transfer/", transfer.transfer, name="transfer"),
    path("app/files/<slug:uid>", files.attachment, name="attachment"),
    path("app/files/<slug:uid>/thumbnail", files.thumbnail, name="attachment_thumbnail"),
    path("app/timeline/", history.entity, name="timeline"),
    path("app/conflicts/", conflicts.inbox, {"tab": "open"}, "conflicts"),
    path("app/conflicts/automatic/", conflicts.inbox, {"tab": "automatic"}, "conflicts_automatic"),
    path("app/conflicts/settled/", conflicts.inbox, {"tab": "settled"}, "conflicts_settled"),
    path("app/conflicts/<slug:uid>/settle/", conflicts.settle, name="conflict_settle"),
    path("app/settings/", settings.settings, name="settings"),
    *asking.urlpatterns,
    *decisions.urlpatterns,
    *upkeep.urlpatterns,
    *map_topics.urlpatterns,
    *map_panel.urlpatterns,
    *graph.urlpatterns,
]
urlpatterns = [*at_home, *visitable(at_home, NEEDS)]

navigation.add(
    NavEntry(label="Overview", icon="layout-dashboard", route="dashboard", order=0),
    NavEntry(label="Search", icon="search", route="search", order=10, shortcut="/"),
    NavEntry(label="Map", icon="network", route="map", order=15),
    NavEntry(label="Memories", icon="layers", route="memories", section="Memory", order=20),
    NavEntry(label="Sources", icon="files", route="sources", section="Memory", order=22),
    NavEntry(label="Timeline", icon="history", route="timeline", section="Memory", order=24),
    NavEntry(
        label="Conflicts", icon="git-compare-arrows", route="conflicts", section="Memory", order=26
    ),
    NavEntry(
        label="Diagnostics", icon="activity", route="diagnostics", section="Manage", order=800
    ),
    NavEntry(label="Upkeep", icon="sprout", route="upkeep", section="Manage", order=810),
    NavEntry(
        label="Export and import",
        icon="arrow-down-up",
        route="transfer",
        section="Manage",
        order=820,
    ),
    NavEntry(label="Settings", icon="settings", route="settings", section="Manage", order=830),
)
panels.add(
    Panel(template="sources/parts/jobs.html", context=jobs.jobs_panel, order=10, on_visits=True)
)
waiting.add(Waiting(find=in_owned_spaces, order=120))
