"""Write records to `.cms/`, and withdraw them. Committing the files is left to the user."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from cms import clock
from cms.errors import CmsError
from cms.memory import records
from cms.memory.records import is_address
from cms.memory.shared import contents, folder, marks, notation
from cms.memory.shared.contents import PROVENANCE, Record
from cms.memory.shared.folder import File
from cms.memory.shared.notation import Fields
from cms.service.memory import views
from cms.service.memory.access import Home, writing
from cms.service.scope import Json, by_an_agent, only_a_person
from cms.service.sharing import choosing, repository, states
from cms.service.sharing.choosing import Chosen
from cms.service.sharing.commits import Commits
from cms.service.sharing.erasure import author_in
from cms.service.sharing.places import without_machine_paths
from cms.store.git import ask_git

Plan = tuple[Record, str]  # a file as it is to be, and what that does to it


def share(ids: list[str], *, project: str | None = None, dry_run: bool = False) -> Json:
    """If one of them is refused, none is shared."""
    with repository.opened(project) as (db, home):
        chosen = {each.path: each for each in (choosing.choose(db, home, id) for id in ids)}
        warnings: list[str] = []
        origin = {"author": author_in(home.root), "date": date.today()}
        plans = [_plan(db, home, each, origin, warnings) for each in chosen.values()]
        memories = [each.memory for each in chosen.values() if each.memory]
        for memory, shown in zip(memories, views.shown(db, memories, home.root), strict=True):
            _refuse_an_orphan(home, memory, chosen)
            warnings += _doubts(home, memory, shown)
            plans += [_withdrawal(home, old) for old in _replaced_by(db, home, memory)]
        return _carry_out(db, home, plans, warnings, dry_run)


def withdraw(ids: list[str], *, project: str | None = None, dry_run: bool = False) -> Json:
    with repository.opened(project) as (db, home):
        files = dict.fromkeys(_file_of(home, id) for id in ids)
        return _carry_out(db, home, [_withdrawal(home, file) for file in files], [], dry_run)


def _plan(
    db: sqlite3.Connection, home: Home, chosen: Chosen, origin: Fields, warnings: list[str]
) -> Plan:
    fields = without_machine_paths(chosen.fields, repository.trees_around(home.root)) | origin
    old = folder.read(home.root, chosen.path)
    if old:
        _refuse_unwritable(old)
        with suppress(CmsError):
            given = notation.parse(old.data)
            kept = {name: given[name] for name in PROVENANCE if name in given and name in fields}
            fields |= kept if not contents.read(old, home.project, clock.now()).flaw else {}
    text = notation.render({name: value for name, value in fields.items() if value != ""})
    new = contents.read(File(home.root, chosen.path, text.encode()), home.project, clock.now())
    if len(new.file.data) > folder.MAX_BYTES:
        new.flaw = f"Its file would be larger than {folder.MAX_BYTES >> 10} kB."
    if new.flaw:
        raise CmsError(f"{new.file.id[:8]} cannot be shared. {new.flaw}")
    if not old:
        return new, "added"
    there = contents.read(old, home.project, clock.now())
    if there.withdrawn or notation.has_conflict(old.data):  # git has both sides of a conflict
        return new, "updated"
    if not there.flaw and there.digest == new.digest:
        return there, "unchanged"
    seen = (marks.load(db, marks.OWN) | marks.load(db, marks.RECEIVED)).get(old.id)
    if not there.flaw and seen == new.digest:
        warnings.append(f"{old.path} has changed, and the copy here has not, so it stays as it is.")
        return there, "kept"
    if there.flaw or seen != there.digest:
        if Commits([home.root]).objection(old.path, old):
            raise CmsError(
                f"{old.path} has changes that are not committed, and they would be lost. "
                "Commit them, or delete the file."
            )
        warnings.append(f"This replaces somebody's changes to {old.path}. See `git diff`.")
    return new, "updated"


def _refuse_unwritable(file: File) -> None:
    if file.flaw:
        raise CmsError(f"Cannot write {file.root}/{file.path}: {file.flaw}.")
    try:
        notation.parse(file.data)
    except notation.NewerFormat as error:
        raise CmsError(f"Cannot write {file.path}. {error}") from None
    except CmsError:
        return


def _refuse_an_orphan(home: Home, memory: records.Memory, chosen: dict[str, Chosen]) -> None:
    path = folder.path_of(folder.MEMORIES, memory.parent)
    if memory.attached and memory.parent and not (path in chosen or _stands(home, path)):
        short = memory.parent[:8]
        raise CmsError(f"{memory.id[:8]} is attached to {short}. Share the two together.")


def _stands(home: Home, path: str) -> File | None:
    file = folder.read(home.root, path)
    return file if file and not contents.read(file, home.project, clock.now()).withdrawn else None


def _doubts(home: Home, memory: records.Memory, shown: Json) -> Iterator[str]:
    if shown["status"] == "stale":
        yield f"{memory.id[:8]} is contradicted by this tree: {shown['reason']}."
    is_a_file = memory.attached and not is_address(memory.attached)
    if is_a_file and not ask_git(home.root, "ls-files", "--", f":(literal){memory.attached}"):
        yield f"git does not track {memory.attached}, so teammates will not have it."


def _replaced_by(db: sqlite3.Connection, home: Home, memory: records.Memory) -> Iterator[File]:
    """The files of the memories that it has taken the place of, at any remove."""
    heirs, seen = [memory.id], {memory.id}
    while heirs:
        for old in records.select(db, "superseded_by = ?", heirs.pop()):
            heirs += {old.id} - seen
            seen.add(old.id)
            if file := _stands(home, folder.path_of(folder.MEMORIES, old.id)):
                yield file


def _file_of(home: Home, id: str) -> File:
    files = choosing.files_named(home.root, id)
    if len(files) > 1:
        raise CmsError(f"Several shared files have an id that begins with {id}. Give more of it.")
    if not files:
        raise CmsError(f"No file in {folder.NAME}/ has the id {id!a}. `cms share` lists them.")
    return files[0]


def _withdrawal(home: Home, file: File) -> Plan:
    _refuse_unwritable(file)
    there = contents.read(file, home.project, clock.now())
    marker = Record(file._replace(data=folder.WITHDRAWAL.encode()), withdrawn=True)
    if there.withdrawn and file == marker.file:
        return marker, "unchanged"
    if not (there.memory and not there.memory.is_a_persons_word):
        only_a_person(f"withdraw {file.path}")
    return marker, "withdrawn"


def _carry_out(
    db: sqlite3.Connection, home: Home, plans: list[Plan], warnings: list[str], dry_run: bool
) -> Json:
    written = [record.file.path for record, action in plans if action not in ("unchanged", "kept")]
    if ignored := plans and ask_git(home.root, "check-ignore", "--", plans[0][0].file.path):
        warnings.append(f"git ignores {ignored.strip()}, so it will not reach your team.")
    if not dry_run:
        received = marks.load(db, marks.RECEIVED)
        with writing(db):
            for record, action in plans:
                file = record.file
                if file.path in written:
                    folder.write(home.root, file.path, file.data.decode())
                if action != "kept" and not record.withdrawn:
                    mark = marks.RECEIVED if file.id in received else marks.OWN
                    marks.put(db, mark, file.id, record.digest)
        repository.refresh(db, home, () if by_an_agent() else written)
    files = []
    for record, action in plans:
        about = states.as_json(record, ("", ""))
        files.append({name: about[name] for name in ("id", "type", "kind", "text", "path")})
        files[-1]["action"] = action
    return {"root": home.root, "files": files, "warnings": warnings, "dry_run": dry_run}
