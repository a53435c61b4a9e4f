"""Reading and changing skills. Contents go in and out as `skills.format.SkillFiles`."""

from skills.services.access import find_skill, list_skills, may_change, offered_skills
from skills.services.assigning import assign_skill, assigned_agents
from skills.services.installing import (
    activate_skill,
    install_skill,
    remove_installed_skill,
    update_installed_skill,
)
from skills.services.saving import (
    create_skill,
    delete_skill,
    import_skills,
    restore_version,
    save_version,
)
from skills.services.versions import list_versions, read_files

__all__ = [
    "activate_skill",
    "assign_skill",
    "assigned_agents",
    "create_skill",
    "delete_skill",
    "find_skill",
    "import_skills",
    "install_skill",
    "list_skills",
    "list_versions",
    "may_change",
    "offered_skills",
    "read_files",
    "remove_installed_skill",
    "restore_version",
    "save_version",
    "update_installed_skill",
]
