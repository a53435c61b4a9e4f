"""Where each host keeps its MCP servers, and how it spells one."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fernery.setup.edits import Edit, JsonServer, TomlServer

START_SECONDS = 120
"""For hosts that can be told to wait: a local server may have to start first."""


@dataclass(frozen=True, slots=True)
class Host:
    name: str
    title: str
    folder: Path
    """Its own, whose presence shows that it is installed."""
    file: Path
    project_file: str | None = None
    program: str | None = None
    section: str = "mcpServers"

    @property
    def is_installed(self) -> bool:
        on_path = self.program and shutil.which(self.program)
        return bool(on_path or self.folder.is_dir() or self.file.is_file())

    def server(self, command: list[str], project: Path | None) -> Edit | None:
        """None if it has no settings for a project."""
        if project and not self.project_file:
            return None
        path = project / self.project_file if project and self.project_file else self.file
        entry: dict[str, Any] = {"command": command[0], "args": command[1:]}
        if self.name == "codex":
            return TomlServer(path, self.section, entry | {"startup_timeout_sec": START_SECONDS})
        if self.name == "opencode":
            commented = path.with_suffix(".jsonc")
            path = commented if commented.exists() else path
            entry = {"type": "local", "command": command, "timeout": START_SECONDS * 1000}
        elif self.name in ("claude-code", "vscode"):
            entry = {"type": "stdio"} | entry
        return JsonServer(path, self.section, entry)


def all_hosts() -> list[Host]:
    home = Path.home()
    config = _folder("XDG_CONFIG_HOME", home / ".config")
    apps = {
        "darwin": home / "Library/Application Support",
        "win32": _folder("APPDATA", home / "AppData/Roaming"),
    }.get(sys.platform, config)
    claude, codex = (
        _folder("CLAUDE_CONFIG_DIR", home / ".claude"),
        _folder("CODEX_HOME", home / ".codex"),
    )
    claudes_file = _folder("CLAUDE_CONFIG_DIR", home) / ".claude.json"
    desktop, code, windsurf = apps / "Claude", apps / "Code/User", home / ".codeium/windsurf"
    cursor, opencode = home / ".cursor", config / "opencode"
    return [
        Host("claude-desktop", "Claude Desktop", desktop, desktop / "claude_desktop_config.json"),
        Host("claude-code", "Claude Code", claude, claudes_file, ".mcp.json", "claude"),
        Host("cursor", "Cursor", cursor, cursor / "mcp.json", ".cursor/mcp.json", "cursor"),
        Host("vscode", "VS Code", code, code / "mcp.json", ".vscode/mcp.json", "code", "servers"),
        Host(
            "codex",
            "Codex",
            codex,
            codex / "config.toml",
            ".codex/config.toml",
            "codex",
            "mcp_servers",
        ),
        Host("windsurf", "Windsurf", windsurf, windsurf / "mcp_config.json", None, "windsurf"),
        Host(
            "opencode",
            "OpenCode",
            opencode,
            opencode / "opencode.json",
            "opencode.json",
            "opencode",
            "mcp",
        ),
    ]


def _folder(variable: str, otherwise: Path) -> Path:
    return Path(os.environ.get(variable) or otherwise)
