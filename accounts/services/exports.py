"""An export's signed address needs no key, so it must be ended when its account's access is."""

from django.db.models import QuerySet

from memory.bundles.reach import READER
from memory.models import Job


def exports_asked_by(user_id: int) -> QuerySet[Job]:
    """In any space: an organisation's managers export its spaces too."""
    return Job.objects.filter(
        kind=Job.Kind.EXPORT, options__contains={READER: {"user_id": user_id}}
    )
