from django.urls import path

from core.pages import NavEntry, navigation
from memory.pages import dashboard, detail, finding

urlpatterns = [
    path("app/", dashboard.dashboard, name="dashboard"),
    path("app/search/", finding.search, name="search"),
    path("app/memories/", finding.browse, name="memories"),
    path("app/memories/<slug:uid>/", detail.show, name="memory"),
    path("app/memories/<slug:uid>/edit/", detail.edit, name="memory_edit"),
    path("app/memories/<slug:uid>/pin/", detail.pin, name="memory_pin"),
    path("app/memories/<slug:uid>/feedback/", detail.feedback, name="memory_feedback"),
    path("app/memories/<slug:uid>/delete/", detail.delete, name="memory_delete"),
]

navigation.add(
    NavEntry(label="Overview", icon="layout-dashboard", route="dashboard", order=0),
    NavEntry(label="Search", icon="search", route="search", order=10, shortcut="/"),
    NavEntry(label="Memories", icon="layers", route="memories", order=20),
)
