from django.urls import path

from core.pages import NavEntry, navigation
from memory.pages import conflicts, dashboard, decisions, detail, files, finding, history, settings

urlpatterns = [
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
    path("app/files/<slug:uid>", files.attachment, name="attachment"),
    path("app/files/<slug:uid>/thumbnail", files.thumbnail, name="attachment_thumbnail"),
    path("app/timeline/", history.entity, name="timeline"),
    path("app/conflicts/", conflicts.inbox, {"tab": "open"}, "conflicts"),
    path("app/conflicts/automatic/", conflicts.inbox, {"tab": "automatic"}, "conflicts_automatic"),
    path("app/conflicts/settled/", conflicts.inbox, {"tab": "settled"}, "conflicts_settled"),
    path("app/conflicts/<slug:uid>/settle/", conflicts.settle, name="conflict_settle"),
    path("app/settings/", settings.settings, name="settings"),
    *decisions.urlpatterns,
]

navigation.add(
    NavEntry(label="Overview", icon="layout-dashboard", route="dashboard", order=0),
    NavEntry(label="Search", icon="search", route="search", order=10, shortcut="/"),
    NavEntry(label="Memories", icon="layers", route="memories", order=20),
    NavEntry(label="Timeline", icon="history", route="timeline", order=24),
    NavEntry(label="Conflicts", icon="git-compare-arrows", route="conflicts", order=26),
    NavEntry(label="Settings", icon="settings", route="settings", order=690),
)
