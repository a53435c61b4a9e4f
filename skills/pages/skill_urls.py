"""The routes of skills, their versions and their files."""

from django.urls import path

from core.pages import NavEntry, navigation
from skills.pages import editor, history, library, transfer

urlpatterns = [
    path("app/skills/", library.skill_list, name="skills"),
    path("app/skills/new/", editor.new_skill, name="skill_new"),
    path("app/skills/new/preview/", editor.preview, name="skill_new_preview"),
    path("app/skills/import/", transfer.import_skills, name="skill_import"),
    path("app/skills/starters/<slug:name>/add/", library.add_starter, name="skill_starter"),
    path("app/skills/<str:uid>/", library.show_skill, name="skill"),
    path("app/skills/<str:uid>/edit/", editor.edit_skill, name="skill_edit"),
    path("app/skills/<str:uid>/preview/", editor.preview, name="skill_preview"),
    path("app/skills/<str:uid>/agents/", library.assign_skill, name="skill_assign"),
    path("app/skills/<str:uid>/review/", library.review_skill, name="skill_review"),
    path("app/skills/<str:uid>/delete/", library.delete_skill, name="skill_delete"),
    path("app/skills/<str:uid>/versions/", history.versions, name="skill_versions"),
    path("app/skills/<str:uid>/export/", transfer.export_skill, name="skill_export"),
    path("app/skills/<str:uid>/files/<path:path>", transfer.download_file, name="skill_file"),
]

navigation.add(
    NavEntry(label="Skills", icon="scroll-text", route="skills", section="Agents", order=140)
)
