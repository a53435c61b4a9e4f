"""The files that rows name. Anything else in storage is a thumbnail, a draft or a leftover."""

from memory.files.blobs import BLOBS
from memory.jobs.files import FOLDER

NAMED_FILES = f"""
SELECT concat_ws('/', '{BLOBS}', space_id, id, sha256) FROM memory_blob WHERE stored
UNION ALL SELECT '{FOLDER}/' || uid || '.' || unnest(files) FROM memory_job
""".encode()
"""SQL, so that it can be read in any snapshot, and before the database is migrated."""
