"""Register `cms mcp` in a client's list of MCP servers, and take it out again."""

import re
from pathlib import Path
from typing import Any

from cms.errors import CmsError
from cms.service.installing import client_settings
from cms.service.installing.client_settings import Change, SettingsFile
from cms.service.installing.hosts import ServerList

NAME = "cms"

Table = dict[str, Any]


def register(place: ServerList, program: Path, fields: Table, *, dry_run: bool = False) -> Change:
    """An entry that runs `cms mcp` keeps the options that a person gave it."""
    file, servers = _read(place)
    if NAME in servers and not _is_ours(servers[NAME]):
        kept = (
            f'{place.path} has another MCP server named "{NAME}", which was left alone. '
            f"Register `{program} mcp` under another name."
        )
        return Change(place.path, warnings=() if _ours(servers) else (kept,))
    if NAME not in servers and _ours(servers):
        return Change(place.path)
    entry = {**servers.get(NAME, {**fields, "command": "", "args": ["mcp"]})}
    return _save(file, place, servers | {NAME: entry | {"command": str(program)}}, dry_run)


def unregister(place: ServerList, *, dry_run: bool = False) -> Change:
    file, servers = _read(place)
    if not _is_ours(servers.get(NAME)):
        return Change(place.path)
    return _save(file, place, {name: s for name, s in servers.items() if name != NAME}, dry_run)


def registered(place: ServerList) -> list[str]:
    """The programs of the entries that run `cms mcp`."""
    return _ours(_read(place)[1])


def _ours(servers: Table) -> list[str]:
    return [entry["command"] for entry in servers.values() if _is_ours(entry)]


def _is_ours(entry: Any) -> bool:
    if not isinstance(entry, dict) or not isinstance(entry.get("args"), list):
        return False
    is_cms = re.search(r"(^|[/\\])cms(\.exe)?$", str(entry.get("command")), re.IGNORECASE)
    return bool(is_cms) and entry["args"][:1] == ["mcp"]


def _read(place: ServerList) -> tuple[SettingsFile, Table]:
    file = client_settings.read(place.path)
    table = file.values
    for key in place.keys:
        if not isinstance(table := table.get(key, {}), dict):
            raise CmsError(
                f'In {place.path}, "{key}" must map names to values. Mend it and try again.'
            )
    return file, table


def _save(file: SettingsFile, place: ServerList, servers: Table, dry_run: bool) -> Change:
    values = _with(file.values, place.keys, servers)
    return client_settings.save(file, values, dry_run=dry_run, copies=not place.is_clients_own)


def _with(table: Table, keys: tuple[str, ...], servers: Table) -> Table:
    """A table that held nothing else goes with the entry."""
    if not keys:
        return servers
    inner = _with(table.get(keys[0], {}), keys[1:], servers)
    return {
        key: value
        for key, value in (table | {keys[0]: inner}).items()
        if value is not inner or inner
    }
