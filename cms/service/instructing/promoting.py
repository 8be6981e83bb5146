"""Write proven instincts into the marked block of an instruction file, or take them out."""

import re
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path

from cms import paths
from cms.context.items import SHORT_ID
from cms.errors import CmsError
from cms.service import reading, verdicts
from cms.service.ids import MIN_PREFIX, resolve
from cms.service.instructing import made, marked_block
from cms.service.instructing.agents import claude_file, opening
from cms.service.memory.access import home_of
from cms.service.scope import Json, only_a_person
from cms.store import generated
from cms.store.database import transaction

BLOCK = "instincts"
_ID = re.compile(rf" \[([0-9a-f]{{{SHORT_ID}}})\]\s*$")
_CODE = re.compile(r"(?<!`)(`++)(?!`).+?(?<!`)\1(?!`)")
_IMPORT = re.compile(r"(?<![A-Za-z0-9])@(?:\S*[^\s.,;:\"')])?")


def promote(
    ids: Sequence[str],
    *,
    file: str | None = None,
    remove: bool = False,
    project: str | None = None,
    approve: Callable[[Json], bool] = lambda change: False,
) -> Json:
    """It writes only if `approve` says so, which is given the `path` and the `diff`."""
    only_a_person("change an instruction file with cms")
    with reading.opened() as db:
        instincts = _still_known(db, ids) if remove else _proven(db, ids, project)
        if file:
            path = Path(paths.absolute(file))
        else:
            path = claude_file(Path(_root(db, instincts, project)), BLOCK)
        block = marked_block.read(path, BLOCK)
        entries = _entries(block.lines)
        if remove:
            entries = _without(entries, ids, instincts, path)
        for each in [] if remove else instincts:
            entries = _with(entries, each)
        lines = [line for _, held in entries for line in held]
        text = marked_block.render(block, lines if "".join(lines).strip() else [], opening(path))
        report = {
            "path": str(path),
            "ids": [id for id, _ in entries if id],
            "changed": text != block.text,
            "diff": block.diff(text),
        }
        if written := bool(report["changed"]) and approve(report):
            _write(db, block, text)
    return report | {"written": written}


def _write(db: sqlite3.Connection, block: marked_block.Block, text: str) -> None:
    """A file that cms made goes again with its last entry."""
    goes = made.goes(block.path, text)
    with transaction(db):
        generated.note(db, str(block.path), generated.INSTRUCTIONS)
        made.write(db, block, None if goes else text)


def _instinct(db: sqlite3.Connection, id: str) -> Json:
    """A hint's wording is for agents: it quotes no tool's output."""
    table, n = resolve(db, id)
    if table != "instincts":
        raise CmsError(f"{id} is no instinct. `cms instincts -d all` lists their ids.")
    query = """SELECT instincts.id, instincts.project, status, reason,
                      coalesce(hints.text, instincts.text) AS text
               FROM instincts LEFT JOIN hints ON key = instincts.id WHERE instincts.n = ?"""
    return dict(db.execute(query, (n,)).fetchone())


def _proven(db: sqlite3.Connection, ids: Sequence[str], project: str | None) -> list[Json]:
    found = verdicts.checked(db, [_instinct(db, id) for id in ids], project)
    for each in (each for each in found if each["status"] != "active"):
        id, why = each["id"][:SHORT_ID], f", as {each['reason']}" * bool(each["reason"])
        hint = f" `cms instincts confirm {id}` vouches for it." * (each["verdict"] != "refuted")
        raise CmsError(f"Only an active instinct is promoted. {id} is {each['status']}{why}.{hint}")
    return found


def _still_known(db: sqlite3.Connection, ids: Sequence[str]) -> list[Json]:
    """An entry outlives its instinct, and can still be taken out by the id that it shows."""
    found = []
    for id in ids:
        try:
            found.append(_instinct(db, id) | {"given": id})
        except CmsError:
            continue
    return found


def _root(db: sqlite3.Connection, instincts: list[Json], given: str | None) -> str:
    """Of the instincts' project. The user's own go to the current one."""
    projects = {each["project"] for each in instincts} - {0}
    if len(projects) > 1:
        raise CmsError("These instincts are of several projects. Promote them one at a time.")
    root = verdicts.root_for(db, min(projects), given) if projects else home_of(db, given).root
    if not root:
        raise CmsError("There is no project's folder here to write in. Name a file with --file.")
    return root


Entries = list[tuple[str, list[str]]]  # each id with its lines; '' for a line that a person added


def _entries(lines: list[str]) -> Entries:
    entries: Entries = []
    for line in lines:
        if entries and line[:1] in (" ", "\t"):
            entries[-1][1].append(line)
        else:
            entries.append((found[1] if (found := _ID.search(line)) else "", [line]))
    return entries


def _with(entries: Entries, instinct: Json) -> Entries:
    """In place of its earlier wording, or of the same words under an earlier id."""
    id, words = instinct["id"][:SHORT_ID], f"- {_inert(instinct['text'])}"
    for place, (known, lines) in enumerate(entries):
        if known == id or (known and _ID.sub("", lines[0]) == words):
            return [*entries[:place], (id, [f"{words} [{id}]", *lines[1:]]), *entries[place + 1 :]]
    return [*entries, (id, [f"{words} [{id}]"])]


def _without(entries: Entries, ids: Sequence[str], instincts: list[Json], path: Path) -> Entries:
    whole = {each["given"]: each["id"] for each in instincts}
    for given in ids:
        starts = (given.strip("[] ")[:SHORT_ID], whole.get(given, given)[:SHORT_ID])
        fitting = {
            id for id, _ in entries if id.startswith(starts) and len(starts[0]) >= MIN_PREFIX
        }
        if len(fitting) > 1:
            raise CmsError(
                f"Several ids in {path} begin with {given}: {', '.join(sorted(fitting))}."
            )
        if not fitting and given not in whole:
            raise CmsError(f"{given!r} is neither an instinct nor an entry in {path}.")
        entries = [entry for entry in entries if entry[0] not in fitting]
    return entries


def _inert(text: str) -> str:
    """On one line, with nothing that Markdown or the client would act on."""
    text = " ".join(text.split()).replace("<!--", "<! --").replace("-->", "-- >")
    parts, end = [], 0
    for code in _CODE.finditer(text):
        # In a list, the client imports from code too. To a shell, `\@` is `@`.
        parts += [_inert_prose(text[end : code.start()]), code[0].replace(" @", " \\@")]
        end = code.end()
    return "".join([*parts, _inert_prose(text[end:])]).strip()


def _inert_prose(text: str) -> str:
    """The client follows no `@path` after a backtick. Spaces keep a new span off its neighbours."""
    text = re.sub(r"\\|<(?=[A-Za-z/?!])|~(?=~~)", r"\\\g<0>", text.replace("`", "'"))
    return re.sub(r"^(?=`)|(?<=`)$", " ", _IMPORT.sub(r"`\g<0>`", text))
