"""Fills the account through the running server, as any other client would."""

import threading
from pathlib import Path

from config.demo.account import Record
from config.demo.areas import AREAS
from config.demo.sample import Unfinished
from config.server.console import one_line, say
from fernery import Client, FerneryError


def start_filling(record: Record, file: Path, *, url: str, link: str) -> None:
    """In a thread, so that the server's processes are looked after meanwhile."""

    def run() -> None:
        with Client(url, record.key) as client:
            _fill(client, record, file)
        lines = [f"Open the demo, which is all invented: {link}", f"Its API key: {record.key}"]
        print("\n".join(lines), flush=True)

    threading.Thread(target=run, name="demo", daemon=True).start()


def _fill(client: Client, record: Record, file: Path) -> None:
    if missing := [(name, fill) for name, fill in AREAS if name not in record.filled]:
        say("Filling the demo account…")
    for name, fill in missing:
        try:
            fill(client)
        except (FerneryError, Unfinished) as error:
            say(f"The demo stopped at its {name}: {one_line(error)} Start again to finish it.")
            return
        record.filled.append(name)
        record.save(file)
