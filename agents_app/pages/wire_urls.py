from django.urls import path

from agents_app.pages import canvas, wire
from core.pages import NavEntry, navigation

urlpatterns = [
    path("app/canvas/", canvas.canvas, name="canvas"),
    path("app/canvas/grant/", canvas.grant, name="canvas_grant"),
    path("app/canvas/revoke/", canvas.revoke, name="canvas_revoke"),
    path("app/canvas/place/", canvas.place, name="canvas_place"),
    path("app/wire/", wire.wire, name="wire"),
]

navigation.add(
    NavEntry(label="Canvas", icon="workflow", route="canvas", section="Agents", order=110),
    NavEntry(label="Wire", icon="activity", route="wire", section="Agents", order=130),
)
