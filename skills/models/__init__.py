from skills.models.drafts import Draft
from skills.models.skills import ACTIVE, Skill, SkillAssignment, SkillBlob, SkillVersion

__all__ = ["ACTIVE", "Draft", "Skill", "SkillAssignment", "SkillBlob", "SkillVersion"]
