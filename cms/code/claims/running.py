"""Check that a script, target or task can be run, looking for it as its runner does."""

from cms.code.claims.claim import MOVED, REFUTED, UNCHECKABLE, VERIFIED, Claim, Finding
from cms.code.facts import ANY, PACKAGE, RUNNABLE, Fact
from cms.code.runnables import MANIFESTS, TASK_FOLDERS, family_of
from cms.text.globs import matches, name_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cms.code.index.tree import Tree

_FAMILIES = {"pnpm": "npm", "yarn": "npm", "bun": "npm"} | {name: name for name in MANIFESTS}
# Scripts are called so, and the programs that packages install are not.
_SCRIPT_WORDS = frozenset(
    "build test tests lint dev start format fmt typecheck type-check check clean watch preview "
    "e2e coverage docs release generate codegen migrate seed bench compile verify validate".split()
)
_MAX_INCLUDED = 50


def check_runnable(claim: Claim, tree: "Tree") -> Finding:
    return _Search(claim, tree).finding()


class _Search:
    def __init__(self, claim: Claim, tree: "Tree") -> None:
        self.claim, self.tree, self.name = claim, tree, claim.subject
        words = claim.runner.split()
        self.tool = words[0] if words else ""
        self.chosen = words[2] if len(words) > 2 else ""  # a package, or a file given with -f
        self.family = _FAMILIES.get(self.tool, "python") if self.tool else ""
        self.scope = "poe" if self.tool == "poe" else self.family
        if self.tool == "hatch":
            self.name = self.name.rpartition(":")[2]  # after its environment
        families = [self.family] if self.family else list(MANIFESTS)
        self.files = [file for family in families for file in MANIFESTS[family]]
        if self.chosen and self.family != "npm":
            self.files = [self.chosen.removeprefix("./")]

    def finding(self) -> Finding:
        claim, folders = self.claim, self._folders()
        manifests = self._applying(folders)
        listed = self._listed(manifests)
        for path, fact in listed:
            if fact.name == self.name:
                return Finding(claim, VERIFIED, "", path, fact.line)
        others = self._others()
        loose = not folders or self.family == "mise" or (self.tool == "yarn" and ":" in self.name)
        if others and loose and not (self.chosen and manifests):
            if not folders or self.tool == "yarn" or self._serves(others[0][0], folders):
                return Finding(claim, VERIFIED, "", others[0][0], others[0][1].line)
        if doubt := self._doubt(listed, manifests, folders):
            return Finding(claim, UNCHECKABLE, doubt)
        if manifests:
            more = f" and {len(manifests) - 1} more" * (len(manifests) > 1)
            reason = f"`{self.name}` is not in {manifests[0]}{more}"
        elif gone := self._gone(folders):
            reason = f"{gone} is gone"
        else:
            return Finding(claim, UNCHECKABLE, f"no {self.files[-1]} is known there")
        if len(others) == 1:
            return Finding(claim, MOVED, reason, others[0][0], others[0][1].line)
        return Finding(claim, REFUTED, reason)

    def _folders(self) -> list[str]:
        """Where it may run, each as a prefix of paths. None, if it may run anywhere."""
        path = self.claim.path.removeprefix("./").strip("/")
        if not path or (self.chosen and self.family == "npm"):
            return []
        if path == ".":
            return [""]
        if self.claim.folder:
            return [f"{path}/"]
        found = (
            m[: -len(file)] for file in self.files for m in self.tree.ending_with(f"{path}/{file}")
        )
        return list(dict.fromkeys((f"{path}/", *found)))

    def _applying(self, folders: list[str]) -> list[str]:
        tree = self.tree
        if folders:
            return [m for folder in folders for m in self._seen_from(folder)]
        found = (m for file in self.files for m in (*tree.ending_with(file), file))
        present = set(tree.in_folder(""))
        manifests = [m for m in dict.fromkeys(found) if tree.exists(m)]
        manifests.sort(key=lambda path: (path.count("/"), path not in present))
        if self.chosen and self.family == "npm":
            return [manifest for manifest in manifests if self._is_chosen(manifest)]
        return manifests

    def _seen_from(self, folder: str) -> list[str]:
        """Make reads its own folder, mise every one above too, and the others the nearest."""
        found: list[str] = []
        if folder and not self.tree.exists(folder[:-1]):
            return found
        for above in _upward(folder):
            found += [above + file for file in self.files if self.tree.exists(above + file)]
            if self.family == "make" or (found and self.family not in ("mise", "")):
                break
        return found

    def _is_chosen(self, manifest: str) -> bool:
        glob, folder = self.chosen.removeprefix("./").rstrip("/"), manifest.rpartition("/")[0]
        names = [fact.name for fact in self.tree.facts(manifest) if fact.kind == PACKAGE]
        names += [name.partition("/")[2] for name in names]  # the scope can be left out
        inside = matches(glob, folder) or folder.startswith(f"{glob}/")
        return inside or any(name_matches(glob, name) for name in names)

    def _listed(self, manifests: list[str]) -> list[tuple[str, Fact]]:
        """What they offer, with what the files that they include do."""
        listed, queue = [], list(manifests)
        for path in queue:
            for fact in self._offers(path):
                included = path[: path.rfind("/") + 1] + fact.detail.removeprefix("./")
                readable = fact.detail and ".." not in included and family_of(included)
                if readable and self.tree.exists(included) and len(queue) < _MAX_INCLUDED:
                    queue += [included] * (included not in queue)
                else:
                    listed.append((path, fact))
        return listed

    def _offers(self, path: str) -> list[Fact]:
        facts = (fact for fact in self.tree.facts(path) if fact.kind == RUNNABLE)
        scopes = (self.scope, self.family) if self.scope else ()
        return [f for f in facts if not scopes or f.scope in scopes[: 1 + (f.name == ANY)]]

    def _others(self) -> list[tuple[str, Fact]]:
        """Every manifest of the tree that has the name."""
        paths = [path for path in self.tree.naming(self.name) if family_of(path)]
        if self.family == "mise":  # a task's file may be newer than the index
            files = (f"{folder}/{self.name.replace(':', '/')}" for folder in TASK_FOLDERS)
            paths += filter(self.tree.exists, files)
        found = {p: fact for p in paths for fact in self._offers(p) if fact.name == self.name}
        return list(found.items())

    def _serves(self, manifest: str, folders: list[str]) -> bool:
        """Whether a mise file, in whichever of its places, is in reach of one of the folders."""
        starts = ("mise", ".mise", ".config/mise")
        return any(
            manifest.startswith(tuple(above + start for start in starts))
            for folder in folders
            for above in _upward(folder)
        )

    def _doubt(
        self, listed: list[tuple[str, Fact]], manifests: list[str], folders: list[str]
    ) -> str:
        tree, name = self.tree, self.name
        for path, fact in listed:
            if ANY in fact.name and name_matches(fact.name, name):
                return f"{path} can have names that cannot be listed"
        for path in manifests:
            if tree.is_ignored(path) or not family_of(path):
                return f"{path} is not indexed"
        beside = [path[: path.rfind("/") + 1] for path in manifests]
        if self.family == "make":
            sources = (name, *(name + ending for ending in (".c", ".cc", ".cpp", ".o", ".sh")))
            built = any(tree.exists(folder + file) for folder in beside for file in sources[1:])
            if built or "." in name or "/" in name:
                return f"`{name}` may be a file that Make builds"
            generators = (
                "CMakeLists.txt",
                "configure",
                "configure.ac",
                "Makefile.am",
                "Makefile.PL",
            )
            if any(tree.exists(folder + file) for folder in folders or [""] for file in generators):
                if not folders or not manifests:
                    return "the Makefile may be generated"
        if (
            self.family == "npm"
            and name == "start"
            and any(tree.exists(f"{b}server.js") for b in beside)
        ):
            return "server.js is started when there is no script"
        return f"`{name}` may be an installed program" * self._may_be_program(beside)

    def _may_be_program(self, beside: list[str]) -> bool:
        name, strict = self.name, self.claim.runner.endswith(" run")
        if self.scope == "python" or (self.tool == "mise" and not strict):
            return True
        if self.family != "npm" or self.tool == "npm" or (self.tool == "pnpm" and strict):
            return False
        if any(self.tree.exists(f"{folder}node_modules/.bin/{name}") for folder in ("", *beside)):
            return True
        return (
            ":" not in name
            and name.partition("-")[0] not in _SCRIPT_WORDS
            and name not in _SCRIPT_WORDS
        )

    def _gone(self, folders: list[str]) -> str:
        reach = [
            above for f in folders for above in _upward(f)[: 1 if self.family == "make" else None]
        ]
        paths = (folder + file for folder in reach or [""] for file in self.files)
        if self.chosen and self.family == "npm":
            return ""
        return next(
            (
                p
                for p in paths
                if self.tree.once_had(p) and not self.tree.exists(p) and not self.tree.is_ignored(p)
            ),
            "",
        )


def _upward(folder: str) -> list[str]:
    """The folder and those above it, each as a prefix of paths."""
    return [folder[: at + 1] for at in range(len(folder) - 1, -1, -1) if folder[at] == "/"] + [""]
