"""The routes of drafts. They stand before those of skills, whose ids would match "drafts"."""

from django.urls import path

from skills.pages import drafts

urlpatterns = [
    path("app/skills/drafts/", drafts.drafts, name="drafts"),
    path("app/skills/drafts/recording/", drafts.take_recording, name="draft_recording"),
    path("app/skills/drafts/<slug:uid>/", drafts.show_draft, name="draft"),
    path("app/skills/drafts/<slug:uid>/edit/", drafts.edit_draft, name="draft_edit"),
    path("app/skills/drafts/<slug:uid>/retry/", drafts.retry_draft, name="draft_retry"),
    path("app/skills/drafts/<slug:uid>/discard/", drafts.discard_draft, name="draft_discard"),
    path("app/skills/drafts/<slug:uid>/upload/", drafts.download_upload, name="draft_upload"),
]
