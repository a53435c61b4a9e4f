"""`fernery profile`."""

import sys
from contextlib import suppress
from typing import Annotated

import typer
from typer import Argument, Option

from fernery.cli.options import AsJson, or_stdin
from fernery.cli.output import show, show_json, show_table, warn
from fernery.client import Client
from fernery.errors import FerneryError, NotConfigured
from fernery.profiles import DEFAULT_URL, Profile, Profiles

app = typer.Typer(help="Save servers and keys under names.", no_args_is_help=True)


def complete(incomplete: str) -> list[str]:
    with suppress(FerneryError):
        return [name for name in Profiles.load().saved if name.startswith(incomplete)]
    return []


Name = Annotated[str, Argument(autocompletion=complete)]


@app.command()
def add(
    name: Annotated[str, Argument(help="Such as work. The first becomes the default.")],
    url: Annotated[str, Option(envvar="FERNERY_URL", help="The server.")] = DEFAULT_URL,
    api_key: Annotated[
        str | None, Option(envvar="FERNERY_API_KEY", help="If omitted, it is asked for.")
    ] = None,
) -> None:
    """Try a key, and save it."""
    profiles = Profiles.load()
    if api_key is None and sys.stdin.isatty():
        api_key = typer.prompt("API key", hide_input=True, err=True)
    if not (key := or_stdin(api_key or "-").strip()):
        raise NotConfigured("Give the key on stdin, or with --api-key.")
    with Client(url, key) as client:
        client.resource("GET", "me")
    profiles.saved[name] = Profile(client.url, key)
    profiles.default = profiles.default or name
    profiles.save()
    show(f"Saved {name}, for {client.url}.")


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List them, without their keys."""
    profiles = Profiles.load()
    urls = {name: each.url for name, each in profiles.saved.items()}
    if as_json:
        show_json({"default": profiles.default, "profiles": urls})
    elif urls:
        rows = [(name, "yes" * (name == profiles.default), url) for name, url in urls.items()]
        show_table(["Name", "Default", "Server"], rows)
    else:
        warn("No profiles. `fernery profile add NAME` saves one.")


@app.command()
def use(name: Name) -> None:
    """Make one the default."""
    profiles = Profiles.load()
    url, profiles.default = profiles.named(name).url, name
    profiles.save()
    show(f"Commands now go to {url}, unless FERNERY_API_KEY is set.")


@app.command()
def remove(name: Name) -> None:
    """Forget one. Its key is not revoked."""
    profiles = Profiles.load()
    profiles.named(name)
    del profiles.saved[name]
    profiles.default = None if profiles.default == name else profiles.default
    profiles.save()
    show(f"Removed {name}.")
