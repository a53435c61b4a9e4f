from io import BytesIO

from core.uploads import Upload
from skills.drafting import services

RUNBOOK = """# Restoring the ferry database

This takes an hour.

1. Stop the booking service.
2. Restore the dump with `pg_restore`.
3. Start the service and tell Mira.

Never restore on a Friday.
"""
STEPS = [
    "Stop the booking service.",
    "Restore the dump with pg_restore.",
    "Start the service and tell Mira.",
]


def start_draft(person, data=RUNBOOK, name="runbook.md"):
    upload = Upload(BytesIO(data.encode() if isinstance(data, str) else data), name)
    return services.draft_from_upload(caller=person.caller, upload=upload).job.uid


def admin_rows(owner):
    start_draft(owner)
