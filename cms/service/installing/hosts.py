"""The clients that cms can be installed in, and where each keeps its settings."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from cms import paths
from cms.errors import CmsError, UsageError
from cms.store.checkouts import find_checkout

Scope = Literal["user", "project"]

PACKAGE = Path(__file__).resolve().parents[2]
DISTRIBUTION = "claude-memory-system"


@dataclass(frozen=True)
class ServerList:
    """Where a client lists its MCP servers."""

    path: Path
    keys: tuple[str, ...]
    is_clients_own: bool = False  # its state and credentials, not settings that a person wrote


@dataclass(frozen=True)
class OffSwitch:
    """The setting with which a client runs no hook."""

    keys: tuple[str, ...]
    value: bool
    file: str = ""  # beside the hooks' file, if it is not in that one


@dataclass(frozen=True)
class Host:
    name: str
    title: str
    home: Callable[[], str]  # the folder of the user's settings
    hooks_files: tuple[str, str]  # in that folder, and in a project
    definition: str  # in hooks/: the events that cms listens to
    off_switch: OffSwitch
    servers: Callable[[Scope, Path], ServerList]
    server_fields: dict[str, Any] = field(default_factory=dict)
    skills: str = ""  # from the home folder or a project
    next_step: str = ""  # what the client needs from a person before it runs the hooks
    project_limit: str = ""  # where a project's own settings do not hold
    runs_twice: bool = False  # a hook that both the user's and a project's settings have

    def hooks_path(self, scope: Scope, folder: Path) -> Path:
        if scope == "user":
            return Path(self.home(), self.hooks_files[0])
        return folder.absolute() / self.hooks_files[1]

    def is_in_use(self) -> bool:
        return os.path.isdir(self.home())

    def option(self) -> str:
        """What selects it in `cms install`."""
        return "" if self is CLAUDE else f" --agent {self.name}"


def _claude_servers(scope: Scope, folder: Path) -> ServerList:
    path = Path(paths.absolute(os.environ.get("CLAUDE_CONFIG_DIR") or "~"), ".claude.json")
    if scope == "user":
        return ServerList(path, ("mcpServers",), is_clients_own=True)
    # The client's "local" scope, which it keeps for a whole repository.
    checkout = find_checkout(str(folder.resolve()))
    root = Path(checkout.main_root()) if checkout else folder.resolve()
    return ServerList(path, ("projects", root.as_posix(), "mcpServers"), is_clients_own=True)


CLAUDE = Host(
    name="claude",
    title="Claude Code",
    home=paths.claude_folder,
    # The local file is the one that is not shared: the command holds a path of this machine.
    hooks_files=("settings.json", ".claude/settings.local.json"),
    definition="hooks.json",
    off_switch=OffSwitch(("disableAllHooks",), True),
    servers=_claude_servers,
    server_fields={"type": "stdio"},
)
CODEX: Host = Host(
    name="codex",
    title="Codex",
    home=paths.codex_folder,
    hooks_files=("hooks.json", ".codex/hooks.json"),
    definition="codex.json",
    off_switch=OffSwitch(("features", "hooks"), False, "config.toml"),
    servers=lambda scope, folder: ServerList(
        CODEX.hooks_path(scope, folder).with_name("config.toml"), ("mcp_servers",)
    ),
    # A server gets only the variables that it asks for.
    server_fields={"env_vars": ["CMS_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"]},
    skills=".agents/skills",
    next_step="Codex runs new hooks only once you trust them: start it, and review them in /hooks.",
    project_limit="Codex reads a project's settings only once you have trusted that project.",
    runs_twice=True,
)
GEMINI: Host = Host(
    name="gemini",
    title="Gemini CLI",
    home=paths.gemini_folder,
    hooks_files=("settings.json", ".gemini/settings.json"),
    definition="gemini.json",
    off_switch=OffSwitch(("hooksConfig", "enabled"), False),
    servers=lambda scope, folder: ServerList(GEMINI.hooks_path(scope, folder), ("mcpServers",)),
    next_step="Gemini CLI runs hooks and MCP servers only in folders that you have trusted.",
    project_limit="Gemini CLI reads these settings only when it starts in this very folder. "
    "Started in a subfolder, it has neither memory nor guard.",
)
HOSTS = {host.name: host for host in (CLAUDE, CODEX, GEMINI)}


def host_named(name: str) -> Host:
    if host := HOSTS.get(name.strip().lower()):
        return host
    raise UsageError(
        f"cms installs in {', '.join(HOSTS)}, not in {name!r}. `cms init` teaches other agents."
    )


def shipped(name: str) -> bytes:
    """A file of hooks/ or skills/. A wheel holds them; a checkout has them beside the package."""
    for file in (PACKAGE / "shipped" / name, PACKAGE.parent / name):
        if file.is_file():
            return file.read_bytes()
    raise CmsError(f"{PACKAGE / 'shipped' / name} is missing. Reinstall {DISTRIBUTION}.")
