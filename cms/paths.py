"""Every location that cms reads or writes, resolved at call time.

Paths are plain strings because the hook cannot afford to import pathlib.
"""

import os

SNAPSHOTS = "memory-snapshot-*.db"  # in the data folder


def absolute(typed: str) -> str:
    """A path as a person gives it, with `~` or from the current folder."""
    return os.path.abspath(os.path.expanduser(typed))


def _from_environment(variable: str, default: str) -> str:
    return absolute(os.environ.get(variable) or default)


def data_folder() -> str:
    return _from_environment("CMS_HOME", "~/.claude-memory-system")


def claude_folder() -> str:
    return _from_environment("CLAUDE_CONFIG_DIR", "~/.claude")


def transcripts() -> str:
    return os.path.join(claude_folder(), "projects")


def auto_memory(root: str) -> str:
    """The folder of Claude Code's own notes on the repository there."""
    return os.path.join(transcripts(), as_file_name(root), "memory")


def codex_folder() -> str:
    return _from_environment("CODEX_HOME", "~/.codex")


def codex_rollouts() -> list[str]:
    return [os.path.join(codex_folder(), name) for name in ("sessions", "archived_sessions")]


def gemini_home() -> str:
    """The folder that holds `.gemini`."""
    return _from_environment("GEMINI_CLI_HOME", "~")


def gemini_folder() -> str:
    return os.path.join(gemini_home(), ".gemini")


def gemini_chats() -> list[str]:
    """The client uses the second inside macOS's sandbox."""
    return [os.path.join(gemini_home(), *under, ".gemini", "tmp") for under in ([], [".cache"])]


def as_file_name(text: str) -> str:
    """Safe on any system. The client names a folder's transcripts by this very rule."""
    return "".join(c if c.isascii() and c.isalnum() else "-" for c in text)


def database() -> str:
    return os.path.join(data_folder(), "memory.db")


def config() -> str:
    return os.path.join(data_folder(), "config.toml")


def guard() -> str:
    return os.path.join(data_folder(), "guard.json")


def guard_spare() -> str:
    return os.path.join(data_folder(), "guard.last-good.json")


def token(server: str) -> str:
    return os.path.join(data_folder(), f"{server}-token")


def vaults() -> str:
    return os.path.join(data_folder(), "vault.json")


def tombstones() -> str:
    return os.path.join(data_folder(), "forgotten.log")


def state(*names: str) -> str:
    """A lock, log or cache. Nothing under this folder is needed to keep the memory."""
    return os.path.join(data_folder(), "state", *names)


def open_private(path: str, flags: int) -> int:
    """Open or create a file in the data folder, out of other users' reach. Fits `opener=`."""
    flags |= os.O_CREAT | getattr(os, "O_BINARY", 0)
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        os.makedirs(data_folder(), 0o700, exist_ok=True)
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        return os.open(path, flags, 0o600)
