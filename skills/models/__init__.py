from skills.models.skills import ACTIVE, Skill, SkillAssignment, SkillBlob, SkillVersion

__all__ = ["ACTIVE", "Skill", "SkillAssignment", "SkillBlob", "SkillVersion"]
