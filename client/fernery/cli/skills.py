"""`fernery skills`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from fernery.cli.options import ApiKey, AsJson, Url
from fernery.cli.output import show, show_json, warn
from fernery.client import Client
from fernery.errors import FerneryError
from fernery.skills import SkillFolder

app = Typer(help="Bring skills to an agent that reads them from a folder.", no_args_is_help=True)

_DEFAULT = Path(".claude/skills")


@app.command()
def pull(
    folder: Annotated[Path, Argument(help="Where each skill's own folder goes.")] = _DEFAULT,
    skill: Annotated[
        list[str] | None, Option(help="Only this skill, by name or id. May be repeated.")
    ] = None,
    prune: Annotated[
        bool, Option("--prune", help="Remove pulled skills that this key no longer has.")
    ] = False,
    force: Annotated[
        bool, Option("--force", help="Replace local edits, and folders that were not pulled.")
    ] = False,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Write the key's skills into a folder. Exits 1 if any was left alone to save local work."""
    outcomes = []
    try:
        if link := _link_on_the_way(folder):
            message = f"{link} is a link. To write where it leads, name that: {folder.resolve()}"
            raise FerneryError(message, "bad_input")
        with Client(url, api_key) as client:
            for each in SkillFolder(client, folder, force=force).pull(skill or (), prune=prune):
                outcomes.append(each)
                if not as_json:
                    line = f"{each.status:<10}{each.name}" + f": {each.detail}" * bool(each.detail)
                    (warn if each.status == "refused" else show)(line)
    except OSError as error:
        message = f"Cannot write in {folder}: {error.strerror or error}."
        raise FerneryError(message, "bad_input") from None
    if as_json:
        show_json({"folder": str(folder), "skills": [asdict(each) for each in outcomes]})
    elif not outcomes:
        show("This key has no skills. An agent has only those that are assigned to it.")
    if any(each.status == "refused" for each in outcomes):
        raise Exit(1)


def _link_on_the_way(folder: Path) -> Path | None:
    """A checkout can bring links of its own. Those above an absolute path are the system's."""
    steps = [folder] if folder.is_absolute() else [folder, *folder.parents]
    return next((step for step in steps if step.is_symlink()), None)
