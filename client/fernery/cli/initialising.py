"""`fernery init`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from fernery.cli.options import ApiKey, Url
from fernery.cli.output import counted, plain, show, warn
from fernery.errors import NotFound

if TYPE_CHECKING:
    from fernery.setup.edits import Edit
    from fernery.setup.hosts import Host

_HOSTS = ["claude-desktop", "claude-code", "cursor", "vscode", "codex", "windsurf", "opencode"]


def init(
    hosts: Annotated[
        list[str] | None,
        Argument(
            help=f"Any of {', '.join(_HOSTS)}. Default: those that are installed.",
            autocompletion=lambda: _HOSTS,
        ),
    ] = None,
    project: Annotated[
        bool, Option("--project", help="Change this folder's settings, and not your own.")
    ] = False,
    undo: Annotated[bool, Option("--undo", help="Take Fernery out again.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show the changes.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    with_companion: Annotated[
        bool,
        Option("--companion/--no-companion", help="Hooks for Claude Code and OpenCode."),
    ] = True,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Connect the agents on this machine. It shows each change, and asks before making any."""
    from fernery.setup import changing, companion
    from fernery.setup.launching import Launch

    chosen, folder = _chosen(hosts or []), Path.cwd() if project else None
    launch = Launch() if undo else Launch.find(url, api_key)
    pending, left_alone = [], 0
    for host in chosen:
        if not (server := host.server(launch.command("mcp", shared=project), folder)):
            warn(f"{host.title} has no settings for a project.")
        edits = [server] if server else []
        if server and host.name in companion.HOSTS and (with_companion or undo):
            edits = list(companion.edits_for(host, server, launch, folder))
            if not (undo or companion.has_graph()):
                warn("For the code graph, install fernery-client[code] and run this again.")
        for edit in edits:
            try:
                pending += [edit] * _shown(host, edit, undo)
            except (ValueError, OSError) as error:
                left_alone += _leave(edit, error)
    if launch.unsaved:
        show(f"The key is saved as the profile {launch.name!r}, which only you can read.")

    if dry_run:
        raise typer.Exit(1 if left_alone else 0)
    if (pending or launch.unsaved) and not yes:
        typer.confirm("Make these changes?", abort=True, err=True)
    launch.save()
    for edit in pending:
        try:
            changing.carry_out(edit, undo=undo)
        except (ValueError, OSError) as error:
            left_alone += _leave(edit, error)
    if not undo:
        if launch.name is None:
            warn("Opening the local memory. Its first start downloads about 550 MB.")
        show(f"The connection works, with {counted(launch.count_tools(), 'tool')}.")
    show("Restart a host that is running, for it to notice." if pending else "Nothing to change.")
    raise typer.Exit(1 if left_alone else 0)


def _chosen(names: list[str]) -> list["Host"]:
    from fernery.setup.hosts import all_hosts

    if unknown := [name for name in names if name not in _HOSTS]:
        raise typer.BadParameter(f"{unknown[0]!r} is none of {', '.join(_HOSTS)}.")
    found = [each for each in all_hosts() if (each.name in names if names else each.is_installed)]
    if not found:
        raise NotFound(f"Found none of {', '.join(_HOSTS)}. Name one to set it up anyway.")
    return found


def _shown(host: "Host", edit: "Edit", undo: bool) -> bool:
    """Whether there is anything to change."""
    from fernery.setup import changing
    from fernery.setup.edits import OwnFile

    change = changing.plan(edit, undo=undo)
    is_needed = change.after != change.before
    show(f"{host.title}: {edit.path}" + " (no change)" * (not is_needed))
    lines = list(change.lines())
    if isinstance(edit, OwnFile) and len(lines) > 5:
        lines[5:] = [f"{lines[5][0]} … and {len(lines) - 5} more lines"]
    for line in lines:
        typer.secho(f"  {plain(line)}", file=sys.stdout, fg="green" if line[0] == "+" else "red")
    return is_needed


def _leave(edit: "Edit", error: Exception) -> int:
    cause = error.strerror if isinstance(error, OSError) else error
    warn(f"Left {edit.path} alone: {cause}. Mend it, and run this again.")
    return 1
