"""The images that a door may show beside a recall's hits."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

from core.caller import Caller
from core.errors import Unavailable
from core.registry import Picture
from memory.files.media_types import PICTURES
from memory.files.thumbnails import thumbnail
from memory.models import Attachment

MOST_PICTURES = 8
SIDE = 768


def pictures_of_hits(caller: Caller, data: Mapping[str, Any]) -> list[Picture]:
    """Thumbnails of the best hits' images, in order, and each once.

    `data` is a reply that was made for this caller, so it names only what they may read.
    """
    uids = {
        each["sha256"]: each["id"]
        for hit in data["hits"]
        for each in hit["attachments"]
        if each["media_type"] in PICTURES
    }.values()
    if not uids:
        return []
    found = Attachment.objects.select_related("blob").in_bulk(list(uids), field_name="uid")
    made = (thumbnail(found[uid].blob, side=SIDE) for uid in uids if uid in found)
    try:
        return list(islice(filter(None, made), MOST_PICTURES))
    except Unavailable:
        return []  # The hits are worth having without them.
