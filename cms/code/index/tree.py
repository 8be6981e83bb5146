"""A working tree as it is this moment: the index where that still holds, else the disk."""

import os

from cms.code.facts import IMPORT, Fact
from cms.code.history.lifelines import Lifelines
from cms.code.index import records
from cms.code.index.lookups import Lookups
from cms.store.checkouts import Checkout
from cms.store.readonly import Connection
from cms.text.strings import source_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cms.code.ignores import Ignores

MAX_TEXT_BYTES = 32 << 20  # a file that is too large to parse can still be searched for a name


class Survey:
    """What is known of one file."""

    def __init__(self, parser: str, facts: list[Fact], damaged: bool, exact: bool = True) -> None:
        self.parser = parser
        self.facts = facts
        self.damaged = damaged
        self.exact = exact  # if not, it has changed, and these are the facts whose lines remain


class Tree(Lookups):
    def __init__(self, root: str, index: Connection | None, lifelines: Lifelines | None) -> None:
        super().__init__(index)
        self.root = root
        self.lifelines = lifelines
        self.parses = False  # whether there is time to parse a file that the index is behind on
        self._ignores: Ignores | None = None
        self._texts: dict[str, str | None] = {}
        self._surveys: dict[str, Survey] = {}  # of files that the index is behind on

    def exists(self, path: str) -> bool:
        return "\0" not in path and os.path.lexists(f"{self.root}/{path}")

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(f"{self.root}/{path}")

    def may_hide(self, path: str) -> bool:
        """Whether git has left it out: of a bare start, a submodule or a sparse checkout."""
        while path and not self.is_folder(path):
            path = path.rpartition("/")[0]
        if not path or self.exists(".gitmodules"):
            with os.scandir(f"{self.root}/{path}") as entries:
                if all(entry.name == ".git" for entry in entries):
                    return True
        return os.path.exists(f"{Checkout(self.root).git_folder}/info/sparse-checkout")

    def is_ignored(self, path: str) -> bool:
        if self._ignores is None:
            from cms.code.ignores import Ignores

            self._ignores = Ignores(self.root)
        return self._ignores.covers(path)

    def text(self, path: str) -> str | None:
        if path not in self._texts:
            self._texts[path] = None
            if os.path.isfile(f"{self.root}/{path}"):
                try:
                    with open(f"{self.root}/{path}", "rb") as file:
                        limit = MAX_TEXT_BYTES if self.parses else records.MAX_FILE_BYTES
                        if os.fstat(file.fileno()).st_size <= limit:
                            self._texts[path] = source_text(file.read())
                except OSError:
                    pass
        return self._texts[path]

    def facts(self, path: str) -> list[Fact]:
        return self.survey(path).facts

    def survey(self, path: str, *names: str) -> Survey:
        """With all of its facts, or those of some names."""
        try:
            stamp = records.stamp_of(os.lstat(f"{self.root}/{path}"))
        except (OSError, ValueError):
            return Survey("none", [], False)
        indexed, parser, damaged, packed = self.record_of(path)
        is_parsed_on_demand = parser == "link" or (parser == "generated" and self.parses)
        if indexed == stamp and not is_parsed_on_demand:
            return Survey(parser, [f for f, _ in records.unpack_facts(packed, names)], damaged)
        if path not in self._surveys:
            guess = Survey(parser, [], damaged, False)
            self._surveys[path] = self._read(path, guess, records.unpack_facts(packed))
        found = self._surveys[path]
        named = [fact for fact in found.facts if fact.name in names or not names]
        return Survey(found.parser, named, found.damaged, found.exact)

    def _read(self, path: str, guess: Survey, known: list[tuple[Fact, int]]) -> Survey:
        from cms.code.parsing.languages import language_of
        from cms.code.runnables import is_manifest, runnables

        text = self.text(path)
        if text is None or len(text) > records.MAX_FILE_BYTES:
            return Survey("none", [], False)
        if is_manifest(path):
            return Survey("none", runnables(path, text), False)
        if not language_of(path):
            return Survey("none", [], False)
        if self.parses:
            from cms.code.parsing.outline import outline

            return Survey(*outline(path, text))
        if known:
            guess.facts = _remaining(known, text)
        return guess

    def imported_by(self, path: str, words: list[str] | None = None) -> list[str]:
        """With the `import_words` of some files, only those files are sure to be listed."""
        from cms.code.imports import resolve

        imports = [fact for fact in self.facts(path) if fact.kind == IMPORT]
        if words:  # resolving is slow. `from .. import x` may lead anywhere.
            imports = [
                fact
                for fact in imports
                if fact.detail[:1] == "." or any(w in f"{fact.detail} {fact.scope}" for w in words)
            ]
        found = (target for fact in imports for target in resolve(path, fact, self))
        return [target for target in dict.fromkeys(found) if target != path]

    def ending_with(self, ending: str) -> list[str]:
        """Without an index, it can only try the likeliest places."""
        if self.index is None:
            return list(filter(self.exists, (ending, f"src/{ending}")))
        return super().ending_with(ending)

    def once_had(self, path: str) -> bool:
        """A file or a folder, on any branch."""
        if self.departed(path) or self.record_of(path)[1]:
            return True
        lifelines = self.lifelines
        return bool(
            lifelines and (lifelines.last_word_on(path)[0] or lifelines.formerly_under(path))
        )

    def once_ending_with(self, ending: str) -> list[str]:
        left = self.departed_ending_with(ending)
        moved = self.lifelines.formerly_ending(ending) if self.lifelines else []
        return list(dict.fromkeys((*self.ending_with(ending), *left, *moved)))

    def successor(self, path: str) -> str:
        """Where the file or folder that had this path is now, or ''."""
        if not self.lifelines:
            return ""
        if names := self.lifelines.names(path):
            return next(filter(self.exists, names), "")
        moves = [(old, self.successor(old)) for old in self.lifelines.formerly_under(path)]
        homes = {new.removesuffix(old[len(path) :]) for old, new in moves if new}
        home = homes.pop() if len(homes) == 1 else ""
        return home if home and self.is_folder(home) else ""


def open_tree(root: str, store: Connection | None = None, project: int = 0) -> Tree:
    """Until it has an index, a worktree or clone makes do with that of its project's folder.

    No stamp in that one fits its own files, so nothing is taken on trust.
    """
    index = records.open_index(root)
    if index is None and store and project:
        from cms.store.identity import project_folder

        index = records.open_index(project_folder(store, project))
    return Tree(root, index, Lifelines(store, project) if store and project else None)


def _remaining(known: list[tuple[Fact, int]], text: str) -> list[Fact]:
    """The facts whose very lines are still there, where they are now."""
    from zlib import crc32

    places: dict[int, list[int]] = {}
    for number, line in enumerate(text.encode(errors="replace").split(b"\n"), 1):
        places.setdefault(crc32(line.strip()), []).append(number)
    kept = []
    for fact, mark in known:
        if mark in places:
            shift = min((number - fact.line for number in places[mark]), key=abs)
            fact.line, fact.end = fact.line + shift, fact.end + shift
            kept.append(fact)
    return kept
