"""Check that a script, target or task can be run. The hook imports this."""

from cms.code.claims.claim import REFUTED, UNCHECKABLE, VERIFIED, Claim, Finding
from cms.code.claims.reach import Reach
from cms.code.facts import ANY
from cms.code.runnables import family_of
from cms.text.globs import name_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cms.code.index.tree import Tree

# Scripts' names start so, and those of the programs that packages install hardly ever do.
_SCRIPT_WORDS = frozenset(
    "build test tests lint dev start format fmt typecheck type check clean watch preview e2e "
    "coverage docs release generate codegen migrate seed bench compile verify validate".split()
)
_INSTALLED = ("lint-staged", "build-storybook", "start-server-and-test", "release-it")
_BUILT_FROM = (".c", ".cc", ".cpp", ".o", ".s", ".sh")  # by Make's own rules
_GENERATORS = ("CMakeLists.txt", "configure", "configure.ac", "Makefile.am", "Makefile.PL")


def check_runnable(claim: Claim, tree: "Tree") -> Finding:
    reach, doubt = Reach(claim, tree), ""
    name, manifests = reach.name, reach.manifests
    for path, fact in reach.offers():
        if fact.name == name:
            return Finding(claim, VERIFIED, "", path, fact.line)
        if ANY in fact.name and name_matches(fact.name, name):
            doubt = f"{path} is broken, or has names that cannot be listed"
    if doubt := doubt or _unknown(reach) or _needs_no_entry(reach, claim.runner.endswith(" run")):
        return Finding(claim, UNCHECKABLE, doubt)
    if manifests:
        reason = f"`{name}` is not in {manifests[0]}" + " or any other" * (len(manifests) > 1)
    elif lost := reach.lost():
        reason = f"{lost} is gone"
    elif reach.package and tree.exists("package.json"):
        reason = f"no package is called {reach.package}"
    else:
        return Finding(
            claim, UNCHECKABLE, f"nothing that {reach.tool or 'a runner'} reads is there"
        )
    # Another folder's script of that name is another script, so it is only a hint.
    others = [
        path
        for path in filter(family_of, tree.naming(name) if reach.folders else ())
        if any(fact.name == name for fact in reach.offered_by(path))
    ]
    hint = f", but is in {others[0]}" if len(others) == 1 else ""
    return Finding(claim, REFUTED, reason + hint)


def _unknown(reach: Reach) -> str:
    """Why the manifests at hand may not be the ones that count."""
    tree = reach.tree
    for path in reach.manifests:
        if tree.is_ignored(path) or not family_of(path):
            return f"{path} is generated, or not indexed"
    if not reach.folders and not tree.index:
        return "the tree is not indexed yet"
    in_doubt = reach.family == "make" and not (reach.folders and reach.manifests)
    ours = any("/" not in path for path in reach.manifests)
    if in_doubt and not ours and any(map(tree.exists, _GENERATORS)):
        return "the Makefile may be generated"
    return ""


def _needs_no_entry(reach: Reach, with_run: bool) -> str:
    """Why the name may work although no manifest lists it."""
    name, folders = reach.name, [path[: path.rfind("/") + 1] for path in reach.manifests]

    def is_beside(*files: str) -> bool:
        return any(reach.tree.exists(folder + file) for folder in ("", *folders) for file in files)

    if reach.family == "make":
        is_file = "." in name or "/" in name or is_beside(*(name + end for end in _BUILT_FROM))
        return f"`{name}` may be a file that Make builds" * is_file
    if reach.family == "npm" and name == "start" and is_beside("server.js"):
        return "without a script, server.js is started"
    if reach.family == "npm" and reach.tool != "npm" and not (reach.tool == "pnpm" and with_run):
        script = ":" in name or (name.partition("-")[0] in _SCRIPT_WORDS and name not in _INSTALLED)
        open_ended = not script or is_beside(f"node_modules/.bin/{name}")
    else:
        python = reach.family == "python" and reach.tool != "poe"
        open_ended = python or (reach.tool == "mise" and not with_run and ":" not in name)
    return f"`{name}` may be an installed program" * open_ended
