"""The manifests that a runner reads from where a claim runs it. The hook imports this."""

from cms.code.claims.claim import Claim
from cms.code.facts import ANY, PACKAGE, RUNNABLE, Fact
from cms.code.runnables import MANIFESTS, TASK_FOLDERS, family_of
from cms.text.globs import matches, name_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from cms.code.index.tree import Tree

MAX_INCLUDED = 50
_SAMPLES = frozenset(
    "example examples sample samples template templates fixtures testdata resources vendor".split()
)
_FAMILIES = {"": "", "pnpm": "npm", "yarn": "npm", "bun": "npm"} | {
    each: each for each in MANIFESTS
}


class Reach:
    """Folders are prefixes of paths here: '' is the root, and any other ends in a slash."""

    def __init__(self, claim: Claim, tree: "Tree") -> None:
        self.tree = tree
        self.tool, _, chosen = (*claim.runner.split(), "", "", "")[:3]
        self.family = _FAMILIES.get(self.tool, "python")
        self.name = claim.subject.rpartition(":")[2] if self.tool == "hatch" else claim.subject
        chosen = chosen.removeprefix("./").rstrip("/")
        self.package = chosen if self.family == "npm" else ""
        usual = MANIFESTS.get(self.family) or [file for each in MANIFESTS.values() for file in each]
        self.files = [chosen] if chosen and not self.package else [*usual]
        self.folders = self._folders(claim)  # none, if it may run anywhere
        self.manifests = self._from_folders() if self.folders else self._anywhere()

    def _folders(self, claim: Claim) -> list[str]:
        path = claim.path.removeprefix("./").strip("/")
        # Yarn finds a script with a colon in any workspace.
        if not path or self.package or (self.tool == "yarn" and ":" in self.name):
            return []
        if path == "." or claim.folder:
            return ["" if path == "." else f"{path}/"]
        deeper = (
            manifest.removesuffix(file)
            for file in self.files
            for manifest in self.tree.ending_with(f"{path}/{file}")
        )
        return [*dict.fromkeys((f"{path}/", *deeper))]

    def _from_folders(self) -> list[str]:
        tree, found = self.tree, []
        task = self.name.replace(":", "/")
        tasks = [f"{folder}/{task}" for folder in TASK_FOLDERS if self.family in ("mise", "")]
        for folder in self.folders:
            for above in self._upward(folder) if tree.exists(folder or ".") else ():
                here = [above + file for file in self.files + tasks if tree.exists(above + file)]
                if self.family == "mise":  # it merges them all, under names of many forms
                    starts = (f"{above}mise", f"{above}.mise", f"{above}.config/mise")
                    here += [path for path in tree.naming(self.name) if path.startswith(starts)]
                found += here
                if here and self.family not in ("mise", ""):
                    break
        return self._each_once(found)

    def _upward(self, folder: str) -> list[str]:
        above = [folder[: at + 1] for at in reversed(range(len(folder))) if folder[at] == "/"]
        return [folder] if self.family == "make" else [*above, ""]

    def _anywhere(self) -> list[str]:
        tree = self.tree
        paths = [path for file in self.files for path in tree.ending_with(file)] + self.files
        if not self.package:  # a sample's manifest may bear a claim out, but not refute it
            paths = [path for path in paths if _SAMPLES.isdisjoint(path.split("/"))]
            paths += (p for p in tree.naming(self.name) if self._is_read(p))
        found = sorted(filter(tree.exists, dict.fromkeys(paths)), key=lambda path: path.count("/"))
        return self._each_once([path for path in found if self._is_chosen(path)])

    def _is_read(self, path: str) -> bool:
        return bool(family := family_of(path)) and self.family in ("", family)

    def _each_once(self, paths: list[str]) -> list[str]:
        """Where case does not count, a Makefile is also a makefile. The index has its real name."""
        spellings: dict[str, str] = {}
        for path in paths:
            if path.lower() not in spellings or path in self.tree.ending_with(path):
                spellings[path.lower()] = path
        return [*spellings.values()]

    def _is_chosen(self, manifest: str) -> bool:
        folder = manifest.rpartition("/")[0]
        if self.package in ("", ANY) or matches(f"**/{self.package}/**", folder):
            return True
        names = [fact.name for fact in self.tree.facts(manifest) if fact.kind == PACKAGE]
        names += [name.partition("/")[2] for name in names]  # the scope can be left out
        return any(name_matches(self.package, name) for name in names)

    def offers(self) -> "Iterator[tuple[str, Fact]]":
        """All that the manifests have, with an included file's names in place of its ANY."""
        due = list(self.manifests)
        for path in due:
            for fact in self.offered_by(path):
                included = path[: path.rfind("/") + 1] + fact.detail.removeprefix("./")
                readable = fact.detail and ".." not in included and family_of(included)
                if readable and self.tree.exists(included) and len(due) < MAX_INCLUDED:
                    due += [included] * (included not in due)
                else:
                    yield path, fact

    def offered_by(self, path: str) -> list[Fact]:
        scope = "poe" if self.tool == "poe" else self.family
        return [
            fact
            for fact in self.tree.facts(path)
            if fact.kind == RUNNABLE
            if scope in ("", fact.scope) or (fact.name == ANY and fact.scope == self.family)
        ]

    def lost(self) -> str:
        """A manifest that would apply, had it not gone."""
        tree = self.tree
        folders = (above for folder in self.folders or [""] for above in self._upward(folder))
        paths = (folder + file for folder in folders for file in self.files)
        gone = (path for path in paths if not tree.exists(path) and tree.once_had(path))
        return next((path for path in gone if not tree.is_ignored(path)), "")
