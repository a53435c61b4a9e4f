"""The server's part of the `fernery` command.

The client loads this module on every run, so Django is imported only inside the commands.
"""

import os
import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from config.server import care, running
from config.server.entering import DataDir, with_django

PANEL = "Server"
LOCAL_EMAIL = "local@fernery.invalid"
SCHEMA_COMMANDS = {"makemigrations", "showmigrations", "sqlmigrate", "dbshell", "check", "help"}
"""Django commands that must see the schema as it is, not migrated first."""

Email = Annotated[str, typer.Option(help="The account's email address.")]


def register(app: typer.Typer) -> None:
    keys = typer.Typer(help="Manage API keys.", no_args_is_help=True)
    keys.command("create")(create_key)
    keys.command("rotate")(rotate_key)
    keys.command("local", hidden=True)(local_key)
    app.command(rich_help_panel=PANEL)(running.serve)
    app.add_typer(keys, name="key", rich_help_panel=PANEL)
    app.command(rich_help_panel=PANEL)(login_link)
    app.command(rich_help_panel=PANEL)(invite)
    app.command(rich_help_panel=PANEL)(delete_account)
    for part in (running.web, running.worker, running.beat, running.embedder, running.download):
        app.command(rich_help_panel=PANEL)(part)
    for command in (care.backup, care.restore, care.doctor, care.reindex):
        app.command(rich_help_panel=PANEL)(command)
    passes_on = {"allow_extra_args": True, "ignore_unknown_options": True}
    app.command(rich_help_panel=PANEL, context_settings=passes_on)(manage)


def create_key(
    email: Email,
    agent: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Make it a key to this agent's memory."),
    ] = None,
    capabilities: Annotated[
        str | None,
        typer.Option(
            help="Comma-separated, such as read,write. Default: all, less manage for an agent."
        ),
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Print a new API key, creating the account or the agent if it is missing."""
    chosen = None if capabilities is None else frozenset(capabilities.replace(",", " ").split())
    with with_django(data_dir), redirect_stdout(sys.stderr):
        from accounts.services import create_operator_key
        from agents_app.services.keys import create_operator_agent_key

        if agent is None:
            key = create_operator_key(email=email, capabilities=chosen)
        else:
            key = create_operator_agent_key(email=email, agent=agent, capabilities=chosen)
    print(key)


def local_key(email: str = "", agent: str = "", data_dir: DataDir = None) -> None:
    """Print the account that local programs use, and a new key: the owner's, if there is one."""
    with with_django(data_dir), redirect_stdout(sys.stderr):
        from accounts.models import User
        from accounts.services import create_operator_key
        from agents_app.services.keys import create_operator_agent_key

        owner = User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first()
        email = email or (owner.email if owner else LOCAL_EMAIL)
        if agent:
            key = create_operator_agent_key(email=email, agent=agent, capabilities=None)
        else:
            key = create_operator_key(email=email)
    print(email, key)


def rotate_key(
    key: Annotated[str, typer.Argument(help="Its id, its prefix (fr_ and six more) or the key.")],
    email: Email,
    overlap_hours: Annotated[
        float, typer.Option(help="How long the old key goes on working.")
    ] = 24,
    data_dir: DataDir = None,
) -> None:
    """Print a twin of an API key, and let the old one expire after an overlap."""
    with with_django(data_dir), redirect_stdout(sys.stderr):
        from accounts.services.rotation import rotate_operator_key

        secret = rotate_operator_key(email=email, key=key, overlap_hours=overlap_hours)
    print(secret)


def login_link(
    email: Email,
    reset_2fa: Annotated[
        bool,
        typer.Option("--reset-2fa", help="Remove its authenticator app, passkeys and codes."),
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Print a one-time sign-in link for an account."""
    with with_django(data_dir), redirect_stdout(sys.stderr):
        from accounts import services
        from config.server.serve import public_link

        link = public_link(services.login_link(email=email, reset_factors=reset_2fa))
    print(link)


def invite(email: Email, data_dir: DataDir = None) -> None:
    """Print a link that lets an address sign up, and mail it if mail is set up."""
    with with_django(data_dir), redirect_stdout(sys.stderr):
        from accounts.services import invitations

        invited = invitations.invite(email=email)
        print(invited.delivery)
    print(invited.link)


def delete_account(
    email: Email,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Even an organisation's last owner, or the server's.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Delete an account and erase all that it holds."""
    with with_django(data_dir):
        from accounts.privacy.console import delete_by_address

        delete_by_address(email, force=force, confirm=lambda asked: yes or typer.confirm(asked))


def manage(context: typer.Context, data_dir: DataDir = None) -> None:
    """Run a Django management command, such as `fernery manage shell`."""
    from django.core.management import execute_from_command_line

    from config.server import binaries

    arguments = context.args or ["help"]
    by_hand = arguments[0] in SCHEMA_COMMANDS or (arguments[0] == "migrate" and arguments[1:])
    with with_django(data_dir, migrate=not by_hand):
        if arguments[0] == "dbshell":
            os.environ["PATH"] += f"{os.pathsep}{binaries.location() / 'bin'}"
        execute_from_command_line(["fernery manage", *arguments])
