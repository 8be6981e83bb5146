"""Keep what is excluded out of an answer to an agent whose calls no hook has judged."""

import os
import re
from collections.abc import Iterable

from cms import paths, settings
from cms.code.guard.entries import EXCLUDE
from cms.code.guard.rules import Rule, Rules
from cms.errors import CmsError, NotAllowed
from cms.service.code import trees
from cms.service.scope import Json, by_an_agent, refuse_excluded, select_project
from cms.store import database
from cms.store.exclusions import excluded_by
from cms.store.identity import project_folder

MAX_WORDS = 400  # of a command, that are taken for paths
_WORD = re.compile(r"""[^\s"'`=<>|;&()]+""")
_IN_A_FILE = re.compile(r"(?s)(?::\d+(?:[:-]\d+)?|::.+)$")
_NODE_TYPE = re.compile(r"^(?:file|symbol):")


class Veil:
    """The guard's exclusions and those of config.toml, as they are now, seen from one project."""

    def __init__(self, project: str | None) -> None:
        self._patterns = settings.load().exclude
        self._rules = Rules()
        self._has_rules = any(rule.kind == EXCLUDE for rule in self._rules.all)
        self._folder = self._root = paths.absolute(project or ".")
        if self._patterns and not os.path.exists(self._folder):  # it may be a project's name
            with database.opened() as db:
                self._folder = (
                    project_folder(db, n) if (n := select_project(db, project)) else self._folder
                )
        if self._has_rules:
            try:
                self._root = trees.root_of(project)
            except CmsError:
                pass  # its folder is not on this machine

    def refuse_project(self) -> None:
        refuse_excluded(self._folder, NotAllowed)

    def covers(self, typed: str) -> Rule | None:
        """Of a path, a line or a symbol in it, or their id in the graph."""
        path = _IN_A_FILE.sub("", _NODE_TYPE.sub("", typed.strip().strip("`")))
        return self._rule(path, self._folder) or self._rule(path)

    def refuse_path(self, typed: str) -> None:
        if rule := self.covers(typed):
            raise NotAllowed(f"{typed} is under the user's {rule.quoted()}. Go on without it.")

    def refuse(self, row: Json) -> None:
        if self.hides(row):
            raise NotAllowed(
                "That comes from a path or project that is excluded. Go on without it."
            )

    def hides(self, row: Json) -> bool:
        """Whether a hit or a node holds what an excluded file or project does."""
        project = row.get("project")
        if project and excluded_by(project, self._patterns):
            return True
        if not self._has_rules:
            return False
        if row.get("type") in ("command", "call"):  # its output may be from before the rule
            named = [row["text"], *list(dict.fromkeys(_WORD.findall(row["text"])))[:MAX_WORDS]]
        elif row.get("type") in ("document", "symbol", "file"):
            named = [row.get("path") or ""]
        else:
            named = []
        folders = {row.get("cwd") or project, project}
        return any(self._rule(path, folder) for path in named for folder in folders)

    def sift(self, rows: Iterable[Json]) -> list[Json]:
        return [row for row in rows if not self.hides(row)]

    def _rule(self, path: str | None, folder: str | None = None) -> Rule | None:
        if not (self._has_rules and path) or "\0" in path or len(path) > 4096:
            return None
        whole = os.path.normpath(os.path.join(folder or self._root, os.path.expanduser(path)))
        return self._rules.excluding_at(whole.replace(os.sep, "/"))


class _Lifted(Veil):
    def __init__(self) -> None:
        self._patterns, self._has_rules, self._folder = [], False, ""


def veil_for(project: str | None) -> Veil:
    """For a surface that serves people too, from whom nothing is withheld."""
    return Veil(project or None) if by_an_agent() else _Lifted()
