from collections import Counter
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from core.errors import FerneryError
from memory.files.blobs import BLOBS
from memory.files.encrypting import current_key
from memory.files.storage import file_storage, walk_folder
from memory.jobs.files import FOLDER


class Command(BaseCommand):
    help = (
        "Encrypt, with the first of FERNERY_FILE_KEYS, each stored file that is plain or under "
        "another key. It can be stopped, and run again."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--decrypt", action="store_true", help="Make them plain, to turn encryption off."
        )

    def handle(self, *_: Any, decrypt: bool, **__: Any) -> None:
        if current_key() is None:
            raise CommandError("Set FERNERY_FILE_KEYS first. `openssl rand -base64 32` makes one.")
        key, rewritten, failed = None if decrypt else current_key(), Counter[bool](), 0
        for name in (name for folder in (BLOBS, FOLDER) for name in walk_folder(folder)):
            try:
                rewritten[file_storage().rewrite(name, key)] += 1
            except FileNotFoundError:
                continue  # Erased since it was listed.
            except FerneryError as error:
                failed += 1
                self.stderr.write(f"{name}: {error.message}")
        verb = "Decrypted" if decrypt else "Encrypted"
        self.stdout.write(f"{verb} {rewritten[True]:,} file(s); {rewritten[False]:,} already were.")
        if failed:
            raise CommandError(f"{failed:,} file(s) were left as they are. Keep the older keys.")
