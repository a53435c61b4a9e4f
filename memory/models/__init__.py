from memory.models.index import Encoding, FrequentTerm, Passage, Posting, Sketch, Speaker
from memory.models.jobs import Job
from memory.models.memories import Evidence, Hidden, Memory, MemoryType, Revision, Status
from memory.models.spaces import DEFAULT_COLLECTION, Collection, Space

__all__ = [
    "DEFAULT_COLLECTION",
    "Collection",
    "Encoding",
    "Evidence",
    "FrequentTerm",
    "Hidden",
    "Job",
    "Memory",
    "MemoryType",
    "Passage",
    "Posting",
    "Revision",
    "Sketch",
    "Space",
    "Speaker",
    "Status",
]
