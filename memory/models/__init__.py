from memory.models.conflicts import Conflict
from memory.models.decisions import Cause, Decision, Outcome, Premise
from memory.models.index import ClaimKey, Encoding, FrequentTerm, Passage, Posting, Sketch, Speaker
from memory.models.jobs import Job
from memory.models.memories import Evidence, Hidden, Memory, MemoryType, Revision, Status
from memory.models.rejections import Rejection
from memory.models.spaces import DEFAULT_COLLECTION, Collection, Space

__all__ = [
    "DEFAULT_COLLECTION",
    "Cause",
    "ClaimKey",
    "Collection",
    "Conflict",
    "Decision",
    "Encoding",
    "Evidence",
    "FrequentTerm",
    "Hidden",
    "Job",
    "Memory",
    "MemoryType",
    "Outcome",
    "Passage",
    "Posting",
    "Premise",
    "Rejection",
    "Revision",
    "Sketch",
    "Space",
    "Speaker",
    "Status",
]
