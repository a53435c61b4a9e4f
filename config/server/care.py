"""The commands that look after the data: `backup`, `restore`, `doctor` and `reindex`."""

from pathlib import Path
from typing import Annotated

import typer

from config.server.console import say
from config.server.entering import DataDir, one_line_errors, with_django


def backup(
    to: Annotated[Path | None, typer.Option(help="Default: backups/ in the data folder.")] = None,
    keep: Annotated[int, typer.Option(min=1, help="How many to keep there.")] = 7,
    data_dir: DataDir = None,
) -> None:
    """Save the database and the files as they are at one moment, and print the backup's path."""
    with with_django(data_dir, migrate=False):
        from config.backups.making import make_backup
        from config.folder import DataFolder

        folder = DataFolder.from_environment()
        made = make_backup(folder, to or folder.backups, keep=keep)
    print(made)


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A backup.")],
    check: Annotated[bool, typer.Option("--check", help="Only check the backup.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Check a backup, and put it in place of what is here, which is backed up first."""
    with one_line_errors():
        import django

        from config.server import startup

        folder = startup.choose_folder(data_dir)
        django.setup()
        from config.backups.restoring import checked, restore_backup

        with checked(file) as archive:
            if not check:
                restore_backup(folder, archive, confirm=lambda asked: yes or typer.confirm(asked))


def doctor(data_dir: DataDir = None) -> None:
    """Check the services, models, disk, migrations, files and indexes. It changes nothing."""
    with with_django(data_dir, migrate=False):
        from config.folder import DataFolder
        from config.server.doctor import examine

        is_well = True
        for finding in examine(DataFolder.from_environment()):
            print(f"{finding.state:<8}{finding.name}: {finding.detail}", flush=True)
            if finding.remedy:
                print(f"{'':<8}{finding.remedy}")
            is_well &= finding.state != "failing"
    raise typer.Exit(0 if is_well else 1)


def reindex(data_dir: DataDir = None) -> None:
    """Make every index again from the memories. Recall keeps answering meanwhile."""
    with with_django(data_dir):
        from memory.index import mending
        from memory.models import Space

        mending.drop_leftovers()
        spaces = list(Space.objects.order_by("pk").values_list("pk", flat=True))
        for number, space in enumerate(spaces, 1):
            say(f"Indexing space {number} of {len(spaces)}.")
            mending.rebuild_space(space)
        say("Rebuilding the database's own indexes.")
        mending.rebuild_tables()
