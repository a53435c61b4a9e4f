"""Who answers for the installation, how long records are kept, and the keys of stored files."""

from base64 import b64decode

from config import environment


def _file_key(given: str) -> bytes:
    try:
        key = b64decode(given.rstrip("=") + "=", altchars=b"-_", validate=True)
    except ValueError:
        key = b""
    if len(key) != 32:
        raise environment.BadSetting(
            "FILE_KEYS", "must be keys of 32 bytes in base64, as `openssl rand -base64 32` prints"
        )
    return key


OPERATOR_NAME = environment.text("OPERATOR_NAME")
OPERATOR_CONTACT = environment.text("OPERATOR_CONTACT")
AUDIT_DAYS = environment.integer("AUDIT_DAYS", 365)
ACTIVITY_DAYS = environment.integer("ACTIVITY_DAYS", 730)
CHAT_DAYS = environment.integer("CHAT_DAYS", 0)
USE_DAYS = 400
BACKUPS_KEPT = 3
FILE_KEYS = [_file_key(each) for each in environment.words("FILE_KEYS")]
