"""Clear what cms has written outside the database: its state, and the files that it generated."""

import os
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from cms import paths
from cms.code.guard import book
from cms.code.index import records as index
from cms.context.items import SHORT_ID
from cms.errors import CmsError
from cms.service.erasing import bundles
from cms.service.erasing.rows import Erased
from cms.service.sharing.erasure import erase_shared
from cms.service.vault.clearing import clear_vaults
from cms.service.vault.remains import Remains
from cms.store import generated, scratch
from cms.store.atomic import discard_drafts, replace_file
from cms.store.checkouts import is_within
from cms.store.identity import find_project
from cms.store.readonly import connect_readonly
from cms.store.tombstones import Tombstones
from cms.text.strings import MARK, decoded

# A line quotes a text if it holds this much of its start. Less than the least proves nothing.
QUOTE_CHARS = (12, 60)
_STATE_FILES = ("sessions/*", "*.log*", "sync.folders", "edit-*")
_WITHOUT_WORDS = (".said", ".wiped", ".health")  # of a session's files
# Not marked_block's reading: that refuses a damaged file, and this must clear one all the same.
_BLOCK_END = "<!-- cms:instincts:end -->"
_BLOCK = re.compile(rf"(<!-- cms:instincts:start -->[^\n]{{0,999}}+\n)(.*?)(?={_BLOCK_END})", re.S)
_ENTRY = re.compile(r"[^\n]+\n?(?:[ \t]+\S[^\n]*\n?)*")  # a line, with those indented below it
_ID = re.compile(r"[^\n]*\[([\w-]{1,8})\][ \t\r]*$", re.M)
_ENCODINGS = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}


@dataclass
class Cleared:
    files: list[str] = field(default_factory=list)  # outside the data folder
    warnings: list[str] = field(default_factory=list)


def clear(db: sqlite3.Connection, stones: Tombstones, erased: Erased) -> Cleared:
    ids = {id for type, found in erased.records.items() if type != "wording" for id in found}
    short_ids = {id[:SHORT_ID] for id in ids | erased.of("wording").keys()}
    quotes = _quotes(erased)

    def is_named(entry: str) -> bool:
        return stones.holds(entry) or bool((id := _ID.match(entry)) and id[1] in short_ids)

    def is_quoting(text: str) -> bool:
        return is_named(text) or any(map(" ".join(text.split()).__contains__, quotes))

    _discard_litter(db)
    _clear_state(is_quoting)
    cleared = Cleared()
    for path, kind in db.execute("SELECT path, kind FROM generated_files").fetchall():
        try:
            if kind == generated.VAULT:
                changed = False  # see below: not every vault need have a row
            elif kind == generated.BUNDLE:
                changed = bundles.scrub(db, path, stones, ids)
            elif kind == generated.GRAPH:
                from cms.service.graph.erasure import scrub_graph

                changed = scrub_graph(db, path, erased, is_quoting)
            elif kind == generated.HANDOFF:
                changed = _rewrite(path, lambda text: _without(text, is_quoting), "# Handoff")
            else:
                changed = _rewrite(path, lambda text: _block_without(text, is_named))
            cleared.files += [path] * changed
        except FileNotFoundError:
            pass
        except (OSError, CmsError, UnicodeError) as error:
            cause = str(getattr(error, "strerror", error)).rstrip(".")
            cleared.warnings.append(f"{path} may still hold it, and was not changed: {cause}.")
        if stones.holds(path):
            db.execute("DELETE FROM generated_files WHERE path = ?", (path,))
    try:
        files, warnings = clear_vaults(Remains(db, stones, ids, is_quoting))
        cleared.files += files
        cleared.warnings += warnings
    except (OSError, CmsError) as error:
        cleared.warnings.append(f"A vault may still hold it: {error}")
    try:
        # A shared file does not follow an edit, so it may hold the earlier wording.
        shared = [*erased.of("memory"), *erased.of("wording"), *erased.of("instinct")]
        cleared.files += erase_shared(db, shared)
    except (OSError, CmsError) as error:
        cleared.warnings.append(f"A shared file may still hold it: {error}")
    try:
        _clear_reasons(stones)
    except (OSError, CmsError) as error:
        cleared.warnings.append(f"The guard's reasons may still hold it: {error}")
    return cleared


def _discard_litter(db: sqlite3.Connection) -> None:
    """What killed processes were writing may hold any text."""
    scratch.discard_abandoned()
    beside = {os.path.dirname(path) for (path,) in db.execute("SELECT path FROM generated_files")}
    for folder in beside | {paths.data_folder(), paths.state(), paths.state("vault")}:
        discard_drafts(folder)


def _quotes(erased: Erased) -> set[str]:
    texts = [text for found in erased.records.values() for text in found.values()]
    least, most = QUOTE_CHARS
    starts = (" ".join(text[: 4 * most].split())[:most] for text in texts + erased.summaries)
    return {start for start in starts if len(start) >= least}


def _without(text: str, must_go: Callable[[str], bool]) -> str:
    return _ENTRY.sub(lambda entry: "" if must_go(entry[0]) else entry[0], text)


def _block_without(text: str, must_go: Callable[[str], bool]) -> str:
    head, end, rest = text.rpartition(_BLOCK_END)  # each start in the rest would be sought in vain
    return _BLOCK.sub(lambda block: block[1] + _without(block[2], must_go), head + end) + rest


def _rewrite(path: str, change: Callable[[str], str], heading: str = "") -> bool:
    """Every other byte stays. A file that has lost its heading is no longer the one cms wrote."""
    data = Path(path).read_bytes()
    encoding = _ENCODINGS.get(data[:2], "utf-8")
    errors = "surrogateescape" if encoding == "utf-8" else "surrogatepass"
    text = data.decode(encoding, errors)
    if (changed := change(text)) == text:
        return False
    if heading not in text:
        raise CmsError("It is no longer the file that cms wrote")
    if heading not in changed:
        changed = f"{heading}\n{changed}"
    replace_file(path, changed.encode(encoding, errors))
    return True


def _clear_state(must_go: Callable[[str], bool]) -> None:
    """What the hook keeps between events may be cut or stemmed, so all that has words goes."""
    state = Path(paths.state())
    for path in [path for pattern in _STATE_FILES for path in state.glob(pattern)]:
        with suppress(FileNotFoundError):  # a hook may take it meanwhile
            is_passing = path.parent != state and path.suffix not in _WITHOUT_WORDS
            if is_passing or path.name.startswith("offers."):  # the database has those by now
                path.unlink()
            elif not path.name.startswith("telemetry."):
                lines = decoded(path.read_bytes()).splitlines(keepends=True)
                if len(kept := [line for line in lines if not must_go(line)]) < len(lines):
                    replace_file(path, "".join(kept).encode())


def _clear_reasons(stones: Tombstones) -> None:
    """A rule keeps protecting its path."""
    found = book.load()
    if any(stones.holds(entry.reason) for entry in (*found.rules, *found.leases)):
        with book.Editing() as edited:
            for entry in (*edited.rules, *edited.leases):
                entry.reason = MARK if stones.holds(entry.reason) else entry.reason


def discard_indexes(db: sqlite3.Connection, stones: Tombstones, erased: Erased) -> None:
    """Those of forgotten projects, and those that hold a text that their tree may have lost."""
    folders = erased.of("project").values()
    for path in Path(paths.state("code")).glob("*.db") if folders or stones.holds else ():
        root = ""
        with suppress(sqlite3.DatabaseError), closing(connect_readonly(str(path))) as tree:
            (root,) = tree.execute("SELECT value FROM about WHERE key = 'root'").fetchone() or [""]
        is_orphan = any(is_within(root, each) for each in folders) or not find_project(db, root)
        parts = filter(os.path.exists, (path, Path(f"{path}-wal")))
        if (folders and is_orphan) or any(stones.holds.in_file(str(part)) for part in parts):
            index.discard(str(path))
            Path(paths.state(f"{index.index_name(root)}.lock")).unlink(missing_ok=True)
