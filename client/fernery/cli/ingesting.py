"""`fernery ingest` and `fernery import`."""

import math
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, BadParameter, Option

from fernery.cli.loading import Loader
from fernery.cli.options import ApiKey, AsJson, Url, given
from fernery.cli.output import warn
from fernery.client import Client
from fernery.errors import FerneryError
from fernery.ingest.inputs import absolute, is_link, survey
from fernery.ingest.watching import is_deleted, surveys
from fernery.jobs import PATIENCE_SECONDS, Jobs


def _flag(name: str, text: str) -> Any:
    return Option(name, help=text)


def ingest(
    targets: Annotated[
        list[str], Argument(metavar="PATH_OR_URL", help="Files, folders or links; - is stdin.")
    ],
    collection: Annotated[str | None, Option(help="The collection to put it in.")] = None,
    tag: Annotated[list[str] | None, Option(help="May be repeated.")] = None,
    source: Annotated[str | None, Option(help="Default: its absolute path or URL.")] = None,
    git: Annotated[bool, _flag("--git", "Take a repository's commits, not its files.")] = False,
    preview: Annotated[bool, _flag("--preview", "List what it holds; store nothing.")] = False,
    keep: Annotated[bool, _flag("--keep", "Keep audio and video files too.")] = False,
    private: Annotated[bool, _flag("--private", "Take Slack's private messages too.")] = False,
    summarize: Annotated[bool, _flag("--summarize", "Add the language model's summary.")] = False,
    poll_minutes: Annotated[
        int | None, Option(min=0, help="How often the server fetches a link again; 0 is never.")
    ] = None,
    watch: Annotated[bool, _flag("--watch", "Keep running, and load what changes.")] = False,
    delete: Annotated[
        bool, _flag("--delete", "With --watch, erase a deleted file's memories.")
    ] = False,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Turn files, folders, links or a Git history into memories."""
    paths = [each for each in targets if each != "-" and not is_link(each)]
    if "" in targets:
        raise BadParameter("One of the paths is empty. Write . for this folder.")
    if source and (len(targets) > 1 or (not git and any(Path(each).is_dir() for each in paths))):
        raise BadParameter("It names one file, link or history.", param_hint="--source")
    if poll_minutes is not None and not any(map(is_link, targets)):
        raise BadParameter("It is for links; --watch is for files.", param_hint="--poll-minutes")
    if (watch or git) and paths != targets:
        raise BadParameter("It takes only paths.", param_hint="--watch" if watch else "--git")
    if delete and (preview or not watch):
        raise BadParameter("It needs --watch, and no --preview.", param_hint="--delete")
    flags = {"preview": preview, "keep": keep, "private": private, "summarize": summarize}
    options = given(collection=collection, tags=tag, source=source, poll_minutes=poll_minutes)
    options |= {name: True for name, is_set in flags.items() if is_set}
    look = partial(survey, targets, history=git)
    with Client(url, api_key, retries=0) as client:
        jobs = Jobs(client, patience=math.inf if watch else PATIENCE_SECONDS, on_outage=_waiting)
        loader = Loader(jobs, "memory_ingest", options, as_json=as_json)
        roots = [path if path.is_dir() else path.parent for path in map(absolute, paths)]
        went_well = loader.load(first := look())
        if not (watch and any(folder.is_dir() for folder in first.folders)):
            raise typer.Exit(0 if went_well else 1)
        warn("Watching for changes. Ctrl-C stops.")
        for found in surveys(look, first):
            loader.load(found)
            for place in sorted(loader.loaded.keys() - found.inputs.keys()):
                if delete and not git and is_deleted(place, roots):
                    loader.erase(place)


def import_(
    file: Annotated[str, Argument(help="A bundle made by `fernery export`; - is stdin.")],
    collection: Annotated[
        str | None, Option(help="Default: the collections that the bundle names.")
    ] = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Load a bundle, with its history, decisions and attachments."""
    if Path(file).is_dir():
        raise BadParameter("It is a folder, which `fernery ingest` reads.", param_hint="FILE")
    with Client(url, api_key, retries=0) as client:
        jobs = Jobs(client, on_outage=_waiting)
        options = given(collection=collection, wait=jobs.first_wait())
        loader = Loader(jobs, "memory_import", options, as_json=as_json)
        raise typer.Exit(0 if loader.load(survey([file])) else 1)


def _waiting(error: FerneryError) -> None:
    warn(f"{error.message} Trying again.")
