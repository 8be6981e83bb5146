"""Tie a memory to a place in the project, and a file or an address to either."""

import os
import re

from cms import paths
from cms.code.index.tree import Tree
from cms.errors import CmsError, UsageError
from cms.memory import anchors, stating
from cms.memory.records import LIVE, Memory, is_address
from cms.service.code.standpoint import Standpoint
from cms.service.memory.access import Home, acting, find_memory, home_of, is_out_of_reach
from cms.service.memory.remembering import store
from cms.service.scope import Json
from cms.store import database
from cms.store.checkouts import is_outside, is_within, join, real, spelling
from cms.text.strings import source_text, valid_unicode

_WITH_LINE = re.compile(r"(.+):(\d{1,9})(?:-\d+)?")
_ID = re.compile(r"\[?[0-9a-f]{4,14}\]?")


def anchor(memory: Memory, typed: str, home: Home, project: str | None) -> None:
    """`typed` is PATH or PATH:LINE. The memory is stale while that path is not there."""
    if not home.project:
        raise CmsError("A note on a path needs a project. Go to its folder, or select it with -p.")
    split = _WITH_LINE.fullmatch(typed)
    typed, line = (split[1], int(split[2])) if split else (typed, 0)
    if split and not line:
        raise UsageError("Lines are counted from 1.")
    if home.root:
        root, path = Standpoint(project).find(typed)
    else:
        root, path = "", join("", spelling(valid_unicode(typed))) or "."
    if root != home.root or is_outside(path):
        raise CmsError(f"{typed} is outside this project. Select its own with -p.")
    memory.path, memory.line, memory.line_mark = path, line, 0
    if not (line and root) or is_out_of_reach(root, path):
        return
    if os.path.isdir(f"{root}/{path}"):
        raise UsageError(f"{path} is a folder, so it has no line {line}.")
    if (text := Tree(root, None, None).text(path)) is not None:
        lines = text.removesuffix("\n").split("\n")
        if line > len(lines):
            raise CmsError(f"{path} ends at line {len(lines)}, so it has no line {line}.")
        memory.line_mark = anchors.mark_of(lines[line - 1])


def attach(what: str, to: str, *, title: str | None = None, project: str | None = None) -> Json:
    """`to` is a path, PATH:LINE or a memory's id. A file is pointed to, and read as a document."""
    act = acting()
    with database.opened() as db:
        home = home_of(db, project, create=True)
        memory = stating.draft(act, home.project, "artifact", "")
        if _ID.fullmatch(to) and not os.path.lexists(to):
            holder = find_memory(db, to)
            if holder.status not in LIVE:
                raise CmsError(f"{to} is {holder.status}, so nothing can be attached to it.")
            memory.parent = holder.id
            memory.project, memory.branch, memory.role, memory.path, memory.line = holder.reach
        else:
            anchor(memory, to, home, project)
            if home.root and not os.path.lexists(f"{home.root}/{memory.path}"):
                raise CmsError(f"There is no {memory.path} in {home.root} to attach it to.")
        memory.attached = _target(what, home.root if memory.project == home.project else "")
        memory.text = title or memory.attached
        found = store(db, memory, home, act)
        if is_address(memory.attached):
            return found | {"document": None}
        from cms.service.documents.requests import learn_attachment

        its_home = home if memory.project == home.project else Home(memory.project, "")
        read = learn_attachment(db, its_home, memory.attached)
        return found | read | {"warnings": found["warnings"] + read["warnings"]}


def _target(typed: str, root: str) -> str:
    """A file in the project is named from its root, so that it is followed and can be shared."""
    if is_address(typed):
        if len(typed.split()) != 1 or not typed.partition("://")[2]:
            raise UsageError(f"{typed!r} is not a URL.")
        return typed
    if "://" in typed or valid_unicode(typed) != typed or "\0" in typed:
        raise UsageError(f"{typed!a} is neither a file nor an http or https URL.")
    path = paths.absolute(typed)
    if not os.path.lexists(path) and root and os.path.lexists(f"{root}/{typed}"):
        path = f"{root}/{typed}"
    if not os.path.isfile(path):
        raise CmsError(f"{typed} is {'no file' if os.path.exists(path) else 'not there'}.")
    try:
        with open(path, "rb") as file:
            start = file.read(8000)
    except OSError as error:
        raise CmsError(f"Cannot read {typed}: {error.strerror}.") from error
    if b"%PDF-" not in start[:1024] and source_text(start) is None:
        raise CmsError(f"{typed} is neither a PDF nor a text file.")
    path = real(path)
    return path.removeprefix(f"{root}/") if root and is_within(path, root) else path
