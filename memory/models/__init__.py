from memory.models.chores import Chore
from memory.models.conflicts import Conflict
from memory.models.consolidation import Product
from memory.models.copies import ANONYMOUS, Copy
from memory.models.decisions import Cause, Decision, Outcome, Premise
from memory.models.edges import Edge, Node, NoteName
from memory.models.files import Attachment, Blob, ImageVector
from memory.models.index import ClaimKey, Encoding, FrequentTerm, Passage, Posting, Sketch, Speaker
from memory.models.jobs import UNFINISHED, Job, JobStatus, Staged
from memory.models.memories import (
    Derivation,
    Evidence,
    Hidden,
    Memory,
    MemoryType,
    Revision,
    Status,
)
from memory.models.pending import Pending
from memory.models.rejections import Rejection
from memory.models.sources import Piece, Source
from memory.models.spaces import DEFAULT_COLLECTION, Collection, Space
from memory.models.topics import Placement, Topic

__all__ = [
    "ANONYMOUS",
    "DEFAULT_COLLECTION",
    "UNFINISHED",
    "Attachment",
    "Blob",
    "Cause",
    "Chore",
    "ClaimKey",
    "Collection",
    "Conflict",
    "Copy",
    "Decision",
    "Derivation",
    "Edge",
    "Encoding",
    "Evidence",
    "FrequentTerm",
    "Hidden",
    "ImageVector",
    "Job",
    "JobStatus",
    "Memory",
    "MemoryType",
    "Node",
    "NoteName",
    "Outcome",
    "Passage",
    "Pending",
    "Piece",
    "Placement",
    "Posting",
    "Premise",
    "Product",
    "Rejection",
    "Revision",
    "Sketch",
    "Source",
    "Space",
    "Speaker",
    "Staged",
    "Status",
    "Topic",
]
