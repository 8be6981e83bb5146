"""Which file a written path means, and what became of one that is not there."""

from cms.code.claims.claim import (
    MOVED,
    REFUTED,
    STATED,
    UNCHECKABLE,
    UNSURE,
    VERIFIED,
    Claim,
    Finding,
)
from cms.code.index.tree import Tree
from cms.store.checkouts import is_outside, is_within, join, spelling


def check_path(claim: Claim, tree: Tree) -> Finding:
    if not (places := locate(claim, tree)):
        return missing(claim, tree)
    for path in places:
        text = tree.text(path) if claim.line else None
        if text is None or claim.line <= (lines := text.count("\n") + (text[-1:] != "\n")):
            return Finding(claim, VERIFIED, "", path, claim.line)
    return Finding(claim, REFUTED, f"{path} ends at line {lines}")


def from_root(claim: Claim, tree: Tree) -> str | None:
    """Its path, without `.` and `..`. None if it leads out of the tree."""
    path = spelling(claim.path.replace("\\", "/"))
    if is_outside(path) and not path.startswith(".."):
        if not is_within(path, tree.root):
            return None
        return path[len(tree.root) + 1 :]
    if is_outside(claim.folder):
        return None
    path = join(claim.folder, path)
    return None if is_within(path, "..") else path


def locate(claim: Claim, tree: Tree) -> list[str]:
    """The files or folders that it can mean, the likeliest first."""
    path = from_root(claim, tree)
    found = [path] if path is not None and tree.exists(path) else []
    if (claim.folder and claim.stance == STATED) or (found and (not path or "/" in path)):
        return found
    # People leave out the folders before a name, and the ending of a module.
    ending = claim.path.replace("\\", "/").removeprefix("./").strip("/")
    ending = path if path and ending.startswith("../") else ending
    found += [other for other in tree.ending_with(ending) if other != path and tree.exists(other)]
    if not found and "." not in ending.rpartition("/")[2].lstrip("."):
        found = [*filter(tree.exists, tree.folders_ending_with(ending) + tree.with_stem(ending))]
    return found or [ending] * (bool(ending) and ".." not in ending and tree.exists(ending))


def formerly(claim: Claim, tree: Tree) -> list[str]:
    """The paths that it could have meant once."""
    if (path := from_root(claim, tree)) is None:
        return []
    return [path] if tree.once_had(path) else [] if claim.folder else tree.once_ending_with(path)


def missing(claim: Claim, tree: Tree) -> Finding:
    """For a claim whose path is nowhere."""
    path = from_root(claim, tree)
    if path is None:
        return Finding(claim, UNCHECKABLE, f"{claim.path} is outside the project")
    known = formerly(claim, tree)
    if len(successors := set(filter(None, map(tree.successor, known)))) == 1:
        new = successors.pop()
        return Finding(claim, MOVED, f"{claim.path} is now {new}", new, claim.line)
    if tree.is_ignored(path) or (not known and _is_ignored_deeper(claim, path, tree)):
        return Finding(claim, UNCHECKABLE, f"git ignores {path}, so it may not be made yet")
    if known:
        return Finding(claim, REFUTED, f"{known[0]} is gone")
    if tree.may_hide(path):
        return Finding(claim, UNCHECKABLE, f"{path} may not be checked out")
    if not tree.index and not claim.folder:
        return Finding(claim, UNSURE, "the tree is not indexed yet")
    if claim.stance != STATED and not _is_anchored(claim, path, tree):
        return Finding(claim, UNCHECKABLE, f"nothing shows that {path} is a path of this project")
    # A namesake is only a hint: staging/deploy.sh has not moved to prod/deploy.sh.
    namesakes = list(filter(tree.exists, tree.ending_with(path.rpartition("/")[2])))
    hint = f", but there is {namesakes[0]}" if len(namesakes) == 1 else ""
    return Finding(claim, REFUTED, f"there is no {path}{hint}")


def _is_ignored_deeper(claim: Claim, path: str, tree: Tree) -> bool:
    """A package's own documents write paths from its folder, where its .gitignore applies."""
    homes = () if claim.folder else tree.ending_with(".gitignore")
    folders = (home.removesuffix(".gitignore") for home in homes)
    first = path.partition("/")[0]
    return any(tree.is_folder(f + first) and tree.is_ignored(f + path) for f in folders)


def _is_anchored(claim: Claim, path: str, tree: Tree) -> bool:
    """Whether the first folder that it names is there. That of its document proves nothing."""
    names = path.split("/")
    written = sum(bool(name.strip(".")) for name in claim.path.replace("\\", "/").split("/"))
    first = max(len(names) - written, 0) + 1
    return first < len(names) and tree.is_folder("/".join(names[:first]))


def present(path: str, tree: Tree) -> str:
    """Where a file that a session worked on is now; '' if it is gone."""
    finding = check_path(Claim("", "", path, folder="."), tree)
    return "" if finding.verdict == REFUTED else finding.path or path
