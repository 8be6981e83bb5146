"""Read and write a client's settings file, which belongs to the user and to other tools."""

import codecs
import difflib
import hashlib
import json
import os
import stat
import tomllib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from cms import paths
from cms.errors import CmsError
from cms.service.installing import json_edit
from cms.store.atomic import replace_file
from cms.text.redact import redact

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    content: bytes | None  # None: there is no such file yet
    mark: bytes
    encoding: str
    text: str
    values: dict[str, Any]
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Change:
    """What an install or uninstall did to one file or, in a dry run, would do."""

    path: Path
    changed: bool = False
    backup: Path | None = None
    diff: str = ""
    warnings: tuple[str, ...] = ()
    events: tuple[str, ...] = ()  # of hooks: all that now run cms, or those it was taken from


def read(path: Path) -> SettingsFile:
    """A missing or empty file holds no settings. Anything but a JSON object or TOML is refused."""
    content = content_of(path)
    raw = content or b""
    mark = next((mark for mark in BYTE_ORDER_MARKS if raw.startswith(mark)), b"")
    encoding = BYTE_ORDER_MARKS.get(mark) or json.detect_encoding(raw)
    repeated: list[str] = []
    try:
        text = raw[len(mark) :].decode(encoding, _error_handler(encoding))
        values = _parse(path, text, repeated)
    except json.JSONDecodeError as error:
        raise CmsError(
            f"{path} is not valid JSON at line {error.lineno}, column {error.colno} "
            f"({error.msg}). Mend it there and try again; JSON allows no "
            f"{'' if _takes_comments(path) else 'comments or '}trailing commas."
        ) from error
    except (ValueError, RecursionError) as error:
        language = "TOML" if _is_toml(path) else "JSON"
        raise CmsError(
            f"{path} is not valid {language} ({error}). Mend it and try again."
        ) from error
    if not isinstance(values, dict):
        raise CmsError(f"{path} must hold one JSON object, {{...}}. Mend it and try again.")
    warnings = tuple(
        f'{path} repeats the key "{key}", and only the last one counts. Merge them.'
        for key in dict.fromkeys(repeated)
    )
    return SettingsFile(path, content, mark, encoding, text, values, warnings)


def _is_toml(path: Path) -> bool:
    return path.suffix == ".toml"


def _takes_comments(path: Path) -> bool:
    return path.parent.name == ".gemini"


def _parse(path: Path, text: str, repeated: list[str]) -> Any:
    def note_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        repeated.extend(key for key, count in Counter(key for key, _ in pairs).items() if count > 1)
        return dict(pairs)

    if _is_toml(path):
        return tomllib.loads(text)
    bare = json_edit.without_comments(text) if _takes_comments(path) else text
    return json.loads(
        bare if text.strip() else "{}",
        object_pairs_hook=note_repeats,
        parse_constant=_refuse_constant,
    )


def render(file: SettingsFile, values: dict[str, Any]) -> str:
    """The file's text with `values` in it, and all else as it was."""
    if _is_toml(file.path):
        from cms.service.installing import toml_edit

        if (text := toml_edit.edit(file.text, values)) is None:
            raise CmsError(
                f"cms cannot change {file.path} without changing what else it says. "
                "Write its servers as [mcp_servers.NAME] tables, and try again."
            )
        return text
    text = json_edit.edit(file.text if file.text.strip() else "{}\n", values)
    if _parse(file.path, text, []) != values:
        raise CmsError(
            f"{file.path} repeats a key, and this change would bring the earlier one into force. "
            "Merge the two and try again."
        )
    return text


def diff(file: SettingsFile, text: str) -> str:
    """A unified diff that is safe to show: settings often hold API keys."""
    name, old, new = str(file.path), file.text.splitlines(), text.splitlines()
    lines = difflib.unified_diff(old, new, name, name, lineterm="")
    return redact("".join(line + "\n" for line in lines)).encode(errors="replace").decode()


def save(
    file: SettingsFile, values: dict[str, Any], *, dry_run: bool, copies: bool = True
) -> Change:
    """Without `copies`, nothing of the file goes into a backup or a diff."""
    if values == file.values:
        return Change(file.path)
    text = render(file, values)
    backup = None if dry_run else write(file, text, backed_up=copies)
    return Change(file.path, True, backup, diff(file, text) if copies else "")


def write(file: SettingsFile, text: str, *, backed_up: bool = True) -> Path | None:
    """Replace the file atomically, through any symlink. Returns the backup of what it held.

    A file that cms created is removed again when no setting is left in it.
    """
    target = Path(os.path.realpath(file.path))
    content = file.mark + text.encode(file.encoding, _error_handler(file.encoding))
    try:
        if file.content is not None and not is_writable(target):
            raise CmsError(
                f"{target} is read-only. Make it writable, or apply the change that "
                "--dry-run shows to whatever generates it."
            )
        if content_of(file.path) != file.content:
            raise CmsError(f"Another program changed {file.path} just now. Try again.")
        if file.content is None:
            _create(target, content)
            return None
        backup = back_up(target, file.content) if backed_up else None
        if text.strip() not in ("", "{}") or not _remove_if_created(target):
            replace_file(target, content)
    except OSError as error:
        raise CmsError(
            f"Cannot change {file.path}: {error}. Check the permissions and the free space there."
        ) from error
    return backup


def _error_handler(encoding: str) -> str:
    """Bytes of a legacy code page pass through unchanged, as the client tolerates them too."""
    return "surrogateescape" if encoding == "utf-8" else "surrogatepass"


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


def content_of(path: Path) -> bytes | None:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise CmsError(f"{path} is not a regular file. Move it away and try again.")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise CmsError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from error


def is_writable(target: Path) -> bool:
    # A rename would go through all the same, and so would root; neither is the owner's wish.
    return os.access(target, os.W_OK) and bool(target.stat().st_mode & 0o222)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _record_of(target: Path, suffix: str) -> Path:
    """A file about `target` in the private backup folder, which is outside any checkout."""
    folder = Path(paths.data_folder(), "backups")
    folder.parent.mkdir(0o700, parents=True, exist_ok=True)
    folder.mkdir(0o700, exist_ok=True)
    return folder / f"{target.stem}-{_digest(os.fsencode(target))}{suffix}"


def back_up(target: Path, content: bytes) -> Path:
    """The name derives from the content, so no backup replaces a different one."""
    backup = _record_of(target, f"-{_digest(content)}{target.suffix}")
    replace_file(backup, content)
    return backup


def _create(target: Path, content: bytes) -> None:
    record = _record_of(target, ".created")
    made = b"file" if target.parent.exists() else b"folder"
    target.parent.mkdir(parents=True, exist_ok=True)
    replace_file(target, content)
    replace_file(record, made)


def _remove_if_created(target: Path) -> bool:
    record = _record_of(target, ".created")
    if not record.exists():
        return False
    target.unlink()
    if record.read_bytes() == b"folder":
        with suppress(OSError):  # something else lives there by now
            target.parent.rmdir()
    record.unlink()
    return True
