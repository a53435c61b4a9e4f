import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from core import registry
from core.schema import prompt_schema
from gateway.generating import python, typescript
from gateway.rest.openapi import whole_document


class Command(BaseCommand):
    help = "In a clone, write the clients' methods and types from the OpenAPI document."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--check", action="store_true", help="Only fail if they are stale.")

    def handle(self, *args: Any, check: bool, **options: Any) -> None:
        client, document = Path(settings.CONTENT_DIR) / "client", whole_document()
        if not client.is_dir():
            raise CommandError("This needs a clone of the repository.")
        files = {client / "js/client/src/api.ts": typescript.module(document)}
        files[client / "js/openclaw/tools.json"] = _tools_of(client / "js/openclaw")
        for name, source in python.modules(document).items():
            path = client / "fernery/tools" / name
            files[path] = _tidied(source, path)
        stale = [p for p, text in files.items() if not p.exists() or p.read_text("utf-8") != text]
        if stale and check:
            raise CommandError(f"{stale[0]} is stale. Run: fernery manage generate_clients")
        for path in stale:
            path.write_text(files[path], "utf-8")


def _tools_of(plugin: Path) -> str:
    """OpenClaw must be told of tools as it starts, when the server may not be there to ask."""
    names = json.loads((plugin / "openclaw.plugin.json").read_bytes())["contracts"]["tools"]
    described = [
        {
            "name": t.name,
            "label": t.title,
            "description": t.description,
            "parameters": prompt_schema(t),
        }
        for t in map(registry.get_tool, names)
    ]
    return "[\n" + ",\n".join(map(json.dumps, described)) + "\n]\n"


def _tidied(source: str, path: Path) -> str:
    for command in (["check", "--fix-only", "--select=F401,I,RUF036"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--quiet", "--stdin-filename", str(path)]
        source = subprocess.check_output(ruff, input=source, encoding="utf-8")
    return source
