"""Whether a search that starts above an excluded file could print any of it."""

import os

from cms.code.guard.braces import expand_braces
from cms.code.guard.literals import Needs, are_met, needs_of
from cms.code.guard.places import checkouts_over, joined
from cms.code.ignores import Ignores
from cms.store.checkouts import lineage, real
from cms.text.globs import matches
from cms.text.strings import by_name, decoded

# Past either, the files are not read and the search is taken to find something.
MAX_FILES = 2000
MAX_BYTES = 32 << 20
# The endings of ripgrep's commonest types. Any other type may take in any file.
_TYPES = by_name({
    "py python": "py pyi", "js": "js jsx mjs cjs vue", "ts typescript": "ts tsx mts cts",
    "go": "go", "rust": "rs", "java": "java jsp jspx properties", "kotlin": "kt kts",
    "c": "c h in cats", "cpp": "c h cc hh cpp hpp cxx hxx inl in", "cs csharp": "cs",
    "swift": "swift", "scala": "scala sbt", "php": "php php3 php4 php5 php7 php8 pht phtml",
    "ruby": "rb rbw rake gemspec ru irbrc gemfile rakefile", "css": "css scss",
    "html": "htm html ejs", "md markdown": "md markdown mdown mdwn mkd mkdn mdx",
    "json": "json sarif lock", "yaml": "yaml yml", "toml": "toml lock", "sql": "sql psql",
})  # fmt: skip


class Search:
    """What it looks for, and where it does not look. Without patterns it finds every file."""

    def __init__(self, *, honours_ignores: bool = False, skips_hidden: bool = False) -> None:
        self.honours_ignores = honours_ignores
        self.skips_hidden = skips_hidden
        self.ignores_case = False
        self.types: list[str] = []
        self._needs: Needs = []
        self._filters: list[tuple[str, bool]] = []
        self._ignores: dict[str, Ignores] = {}
        self._files = self._bytes = 0

    def look_for(self, pattern: str, *, fixed: bool = False, basic: bool = False) -> None:
        if pattern.startswith("(?i)") and not (fixed or basic):
            pattern, self.ignores_case = pattern[4:], True
        lines: Needs = [[line] for line in pattern.split("\n")]
        self._needs += lines if fixed else needs_of(pattern, basic=basic)

    def filter(self, glob: str) -> None:
        """A glob that files must fit or, after `!`, must not. The last one that fits decides."""
        for each in expand_braces(glob.removeprefix("!")):
            self._filters.append((each.removeprefix("./").strip("/"), glob[:1] != "!"))

    def finds(self, folder: str, path: str) -> bool:
        """Whether, started in the folder, it could show something of the file at this path."""
        file = joined(folder, path)
        return os.path.isfile(file) and self.visits(folder, path) and self.may_match(file)

    def visits(self, folder: str, path: str) -> bool:
        steps = lineage(path)
        verdicts = [self._verdict(step) for step in steps]
        if False in verdicts or (verdicts[0] is None and not self._passes_unnamed(path)):
            return False
        # What a glob asks for is searched even if it is hidden or ignored.
        unnamed = (step for step, verdict in zip(steps, verdicts, strict=True) if not verdict)
        return not any(self._is_skipped(folder, step) for step in unnamed)

    def enters(self, name: str) -> bool:
        """Whether no filter shuts out a file or folder that it is given."""
        return self._verdict(name) is not False

    def may_match(self, file: str) -> bool:
        if self.may_be_in(""):
            return True
        self._files += 1
        if self._files > MAX_FILES:
            return True
        try:
            with open(file, "rb") as opened:
                self._bytes += os.fstat(opened.fileno()).st_size
                if self._bytes > MAX_BYTES:
                    return True
                return self.may_be_in(decoded(opened.read(MAX_BYTES)))
        except OSError:
            return False  # nor can the search read it

    def may_be_in(self, text: str) -> bool:
        if self.ignores_case and self._needs:
            return are_met(_casefolded(self._needs), text.casefold())
        return not self._needs or are_met(self._needs, text)

    def _verdict(self, path: str) -> bool | None:
        for glob, wanted in reversed(self._filters):
            if matches(f"**/{glob}", path):
                return wanted
        return None

    def _passes_unnamed(self, path: str) -> bool:
        if any(wanted for _, wanted in self._filters):
            return False
        ending = path.rpartition("/")[2].rpartition(".")[2].lower()
        return not self.types or any(ending in _TYPES.get(t, ending).split() for t in self.types)

    def _is_skipped(self, folder: str, path: str) -> bool:
        if self.skips_hidden and not self.types and path.rpartition("/")[2].startswith("."):
            return True
        place = joined(real(folder), path)
        for root in checkouts_over(os.path.dirname(place))[:1] if self.honours_ignores else ():
            ignores = self._ignores.setdefault(root, Ignores(root))
            return ignores.names(place[len(root) + 1 :], os.path.isdir(place))
        return False


def _casefolded(needs: Needs) -> Needs:
    return [
        [need.casefold() if isinstance(need, str) else _casefolded(need) for need in required]
        for required in needs
    ]
