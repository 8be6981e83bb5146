"""Put the block into the agents' files, or take it out. All is planned before any is written."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cms import paths
from cms.code.guard.rules import Rules
from cms.errors import CmsError, check_choice
from cms.service.code import trees
from cms.service.instructing import made, marked_block
from cms.service.instructing.agents import AGENTS, file_of, opening
from cms.service.instructing.caveats import caveats
from cms.service.instructing.wording import BLOCK, lines_for, readers_of
from cms.service.scope import Json, by_an_agent
from cms.store import database
from cms.store.checkouts import find_checkout, real

ALL, AUTO = "all", "auto"


@dataclass
class _Edit:
    block: marked_block.Block
    readers: set[str]  # the agents that the block is to be for
    concerned: list[str] = field(default_factory=list)  # those of the request
    text: str | None = None  # None: the file goes

    @property
    def action(self) -> str:
        if self.text == self.block.text:
            return "unchanged"
        if self.block.content is None or self.text is None:
            return "deleted" if self.text is None else "created"
        return "added" if not self.block.span else "updated" if self.readers else "removed"


def init(
    agents: Sequence[str] = (),
    *,
    remove: bool = False,
    dry_run: bool = False,
    project: str | None = None,
) -> Json:
    """`agents` are names, `all` or `auto`, which is the default."""
    names = [name.strip().lower() for name in agents] or [AUTO]
    for name in names:
        check_choice("agent", name[:80], (*AGENTS, ALL, AUTO))
    root = _root(project)
    if not remove:
        trees.refuse_unfit(root)
    folder, warnings = Path(root), list[str]()
    if ALL in names or (remove and AUTO in names):
        names = list(AGENTS)
    elif AUTO in names:
        names += _in_use(folder) or _fallback(warnings)
    chosen = [name for name in AGENTS if name in names]
    homes = {} if remove else _homes(chosen, folder)
    edits = _plan(chosen, folder, homes)
    for name in homes:
        text = next(e.text for e in edits if name in e.concerned and name in e.readers)
        warnings += caveats(name, folder, homes, text or "")
    changes = [edit for edit in edits if edit.action != "unchanged"]
    for edit in changes:
        _refuse_barred(edit.block)
    files = [_as_json(edit, folder) for edit in edits]
    if changes and not dry_run:
        with database.opened() as db:
            for edit in changes:
                with database.transaction(db):
                    made.write(db, edit.block, edit.text)
    return {
        "project": root,
        "agents": chosen,
        "dry_run": dry_run,
        "changed": bool(changes),
        "files": files,
        "warnings": list(dict.fromkeys(warnings)),
    }


def _root(project: str | None) -> str:
    """Without a store no plain folder has a root above it, and a dry run must not create one."""
    folder = paths.absolute(project or ".")
    if os.path.isdir(folder) and not (find_checkout(folder) or os.path.exists(paths.database())):
        return real(folder)
    if project and not os.path.exists(folder) and os.path.dirname(project):
        raise CmsError(f"{folder} is no folder.")  # or it would stand for the project above it
    return trees.root_of(project)


def _in_use(root: Path) -> list[str]:
    """Those with files of their own in the project, and those that have a block already."""
    places = {root / file for agent in AGENTS.values() for file in agent.files}
    blocks = (marked_block.read(p, BLOCK) for p in places if marked_block.is_marked(p, BLOCK))
    served = {block.path: readers_of(block.lines) for block in blocks}
    return [
        name
        for name, agent in AGENTS.items()
        if any(name in readers for readers in served.values())
        or any(os.path.lexists(root / sign) and root / sign not in served for sign in agent.signs)
    ]


def _fallback(warnings: list[str]) -> list[str]:
    warnings.append(
        "No agent has files in this project, so the block is for AGENTS.md, which most of them "
        "read. Name another with `cms init AGENT`."
    )
    return ["codex"]


def _homes(chosen: list[str], root: Path) -> dict[str, Path]:
    """The file in which each is to have its block."""
    homes: dict[str, Path] = {}
    for name in chosen:
        homes[name] = file_of(name, root, BLOCK, homes.values())
    return homes


def _plan(chosen: list[str], root: Path, homes: dict[str, Path]) -> list[_Edit]:
    """Each of the chosen joins the block in its home, if it has one, and leaves any other."""
    edits: dict[object, _Edit] = {}

    def edit_of(path: Path) -> _Edit:
        if (key := _identity(path)) not in edits:
            block = marked_block.read(path, BLOCK)
            edits[key] = _Edit(block, readers_of(block.lines))
        return edits[key]

    for name in chosen:
        for path in (root / file for file in AGENTS[name].files):
            if marked_block.is_marked(path, BLOCK) and (edit := edit_of(path)).block.span:
                is_anyones = not homes and not readers_of(edit.block.lines)
                if name in edit.readers or is_anyones:
                    edit.readers.discard(name)
                    edit.concerned.append(name)
        if name in homes:
            (edit := edit_of(homes[name])).readers.add(name)
            edit.concerned.append(name)
    planned = [edit for edit in edits.values() if edit.concerned]
    for edit in planned:
        path = edit.block.path
        start = "" if path.is_symlink() else opening(path)
        text = marked_block.render(edit.block, lines_for(edit.readers), start)
        edit.text = None if not edit.readers and made.goes(path, text) else text
    return planned


def _identity(path: Path) -> object:
    """Two names of one file, as CLAUDE.md and AGENTS.md often are, share a block."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def _refuse_barred(block: marked_block.Block) -> None:
    marked_block.refuse_read_only(block)
    if by_an_agent() and (rules := Rules().at(str(block.path))):
        raise CmsError(
            f"{block.path} is under {rules[0].quoted()}. "
            "Ask the user to run the command in a terminal of their own."
        )


def _as_json(edit: _Edit, root: Path) -> Json:
    path = edit.block.path
    target = Path(os.path.realpath(path))
    return {
        "path": str(path),
        "name": path.relative_to(root).as_posix(),
        "target": None if target == path else str(target),
        "action": edit.action,
        "agents": sorted(edit.readers),
        "diff": edit.block.diff(edit.text or ""),
    }
