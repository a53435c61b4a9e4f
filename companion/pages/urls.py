from django.urls import path

from companion.pages import views
from core.pages import MemoryPanel, NavEntry, Waiting, memory_panels, navigation, waiting
from core.pages.visiting import visitable

urlpatterns = [
    path("app/companion/", views.show_feed, name="companion"),
    path("app/companion/journal/", views.show_journal, name="companion_journal"),
    path("app/companion/proposals/", views.list_proposals, name="companion_proposals"),
    path("app/companion/proposals/<slug:uid>/", views.settle_proposal, name="companion_proposal"),
    path("app/companion/output/<slug:uid>/", views.show_output, name="companion_output"),
    path("app/companion/inject/<slug:uid>/", views.inject, name="companion_inject"),
]
urlpatterns += visitable(urlpatterns, {})

navigation.add(
    NavEntry(label="Companion", icon="terminal", route="companion", section="Agents", order=150)
)
memory_panels.add(
    MemoryPanel(
        template="companion/inject.html",
        context=views.injectable,
        order=60,
        place="actions",
        on_visits=True,
    )
)
waiting.add(Waiting(find=views.waiting_proposals, order=340))
