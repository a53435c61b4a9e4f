"""The sample account, and the record in the data folder of how far it is filled."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.http import HttpRequest

from accounts.services import create_operator_key
from accounts.services.users import find_or_create_user
from config.server.console import StartError
from core.errors import Unauthenticated
from gateway.callers import key_caller

EMAIL = "demo@fernery.invalid"


@dataclass(slots=True)
class Record:
    space: str
    key: str = ""
    """Kept so that every start prints the same one."""
    filled: list[str] = field(default_factory=list)

    def save(self, file: Path) -> None:
        with NamedTemporaryFile("w", dir=file.parent, prefix=".demo.", delete=False) as draft:
            json.dump(asdict(self), draft)
        Path(draft.name).replace(file)


def open_account(file: Path) -> Record:
    """Makes the account and its key if they are missing."""
    user = find_or_create_user(email=EMAIL)
    if user.is_staff or user.is_superuser:
        raise StartError(f"{EMAIL} is staff, so it cannot be the demo. Change it in the admin.")
    record = _read(file)
    if record is None or record.space != user.space.uid:
        record = Record(space=user.space.uid)
    try:
        key_caller(record.key)
    except Unauthenticated:
        record.key = create_operator_key(email=EMAIL)
        record.save(file)
    return record


def banner(request: HttpRequest) -> dict[str, object]:
    """A context processor. The answer is left uncalled, so only a page that asks loads the user."""
    return {"is_demo": lambda: getattr(request.user, "email", None) == EMAIL}


def _read(file: Path) -> Record | None:
    try:
        return Record(**json.loads(file.read_text()))
    except (OSError, ValueError, TypeError):
        return None
