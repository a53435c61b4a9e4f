"""The graph view."""

from django.urls import path

from memory.pages import diagrams

urlpatterns = [
    path(
        "app/memories/<slug:uid>/diagrams/<int:number>.svg", diagrams.diagram, name="memory_diagram"
    ),
]
