"""Read and write a client's settings file, which belongs to the user and to other tools."""

import json
import os
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from cms.errors import CmsError
from cms.service.installing import backups, json_edit
from cms.service.users_files import (
    BYTE_ORDER_MARKS,
    UsersFile,
    content_of,
    is_writable,
    mark_of,
    text_of,
)
from cms.store.atomic import replace_file


@dataclass(frozen=True)
class SettingsFile(UsersFile):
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
    mark = mark_of(raw)
    encoding = BYTE_ORDER_MARKS.get(mark) or json.detect_encoding(raw)
    repeated: list[str] = []
    try:
        text = text_of(raw, encoding)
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


def save(
    file: SettingsFile, values: dict[str, Any], *, dry_run: bool, copies: bool = True
) -> Change:
    """Without `copies`, nothing of the file goes into a backup or a diff."""
    if values == file.values:
        return Change(file.path)
    text = render(file, values)
    backup = None if dry_run else write(file, text, backed_up=copies)
    return Change(file.path, True, backup, file.diff(text) if copies else "")


def write(file: SettingsFile, text: str, *, backed_up: bool = True) -> Path | None:
    """Replace the file atomically, through any symlink. Returns the backup of what it held.

    A file that cms created is removed again when no setting is left in it.
    """
    target = Path(os.path.realpath(file.path))
    content = file.encoded(text)
    try:
        if file.content is not None and not is_writable(target):
            raise CmsError(
                f"{target} is read-only. Make it writable, or apply the change that "
                "--dry-run shows to whatever generates it."
            )
        file.refuse_changed()
        if file.content is None:
            backups.create(target, content)
            return None
        backup = backups.back_up(target, file.content) if backed_up else None
        if text.strip() not in ("", "{}") or not backups.remove_if_created(target):
            replace_file(target, content)
    except OSError as error:
        raise CmsError(
            f"Cannot change {file.path}: {error}. Check the permissions and the free space there."
        ) from error
    return backup


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")
