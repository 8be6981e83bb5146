"""Find the memory that agents have already, and say how cms fits beside it. It is only read."""

import os
from contextlib import closing

from cms import paths, settings
from cms.code.claims.claim import MOVED, REFUTED, UNCHECKABLE, VERIFIED
from cms.code.index.tree import Tree, open_tree
from cms.errors import CmsError
from cms.service.code import claims, trees
from cms.service.memory.adopting import Document, adopt
from cms.service.scope import Json
from cms.store import readonly
from cms.store.checkouts import find_checkout, is_home, real
from cms.store.exclusions import excluded_by
from cms.text.strings import valid_unicode

BOOTSTRAP, AUGMENT, AUDIT = MODES = "bootstrap", "augment", "audit"
MAX_BYTES = 1 << 20  # of one file


def set_up(project: str | None, mode: str | None, *, dry_run: bool = False) -> Json:
    """For the project that this is in; outside one, for each that is on this machine."""
    return survey(_roots(project), audit=mode == AUDIT, dry_run=dry_run, chosen=mode)


def audit(project: str | None = None, *, dry_run: bool = False) -> Json:
    trees.refuse_unfit(root := trees.root_of(project))
    return survey([root], audit=True, dry_run=dry_run, chosen=AUDIT)


def survey(
    roots: list[str], *, audit: bool = False, dry_run: bool = False, chosen: str | None = None
) -> Json:
    """`mode` is the one that fits. With `audit`, `imported` says what became of the statements."""
    warnings: list[str] = []
    users = os.path.join(paths.claude_folder(), "CLAUDE.md")
    found = {"": [_read(users, "", warnings)] if os.path.isfile(users) else []}
    findings: list[Json] = []
    exclude = settings.load().exclude
    for root in (root for root in roots if not excluded_by(root, exclude)):
        found[root] = _inspect(root, findings, warnings, audit=audit, dry_run=dry_run)
    files = [
        {"path": each.path, "kind": each.kind, "project": root or None}
        for root, documents in found.items()
        for each in documents
    ]
    verdicts = [each["verdict"] for each in findings]
    counts = {name: verdicts.count(name) for name in (VERIFIED, MOVED, REFUTED, UNCHECKABLE)}
    mode, reason = _fitting(len(files), counts[REFUTED], len(findings), dry_run)
    return {
        "mode": mode,
        "reason": reason,
        "chosen": chosen,
        "files": files,
        "claims": counts,
        "findings": [f for f in findings if audit or f["verdict"] in (REFUTED, MOVED)],
        "imported": adopt(found, warnings, dry_run=dry_run) if audit else None,
        "warnings": warnings,
    }


def _fitting(files: int, refuted: int, claimed: int, dry_run: bool) -> tuple[str, str]:
    if not files:
        return BOOTSTRAP, "there is no CLAUDE.md, AGENTS.md or auto-memory, so cms starts afresh"
    if refuted:
        return AUDIT, f"the code refutes {refuted:,} of the {claimed:,} claims in existing memory"
    unchecked = " as far as a dry run can check" * dry_run
    return (
        AUGMENT,
        f"the code refutes nothing in existing memory{unchecked}, and cms does not repeat it",
    )


def _roots(project: str | None) -> list[str]:
    """It leaves the store alone, which a dry run must not create."""
    folder = real(paths.absolute(project or "."))
    checkout = find_checkout(folder)
    root = checkout.root if checkout else folder
    names = (*claims.INSTRUCTIONS, ".claude/CLAUDE.md")
    has_memory = any(os.path.isfile(f"{root}/{n}") for n in names) or claims.auto_memory(root)
    if project or (not is_home(root) and (checkout or has_memory)):
        known = [root]
    elif (db := readonly.open_current()) is None:
        known = []
    else:
        with closing(db):
            known = [path for (path,) in db.execute("SELECT path FROM projects ORDER BY path")]
    return [p for p in known if os.path.isdir(p) and not is_home(p) and valid_unicode(p) == p]


def _inspect(
    root: str, findings: list[Json], warnings: list[str], *, audit: bool, dry_run: bool
) -> list[Document]:
    with closing(open_tree(root)) as tree:
        tree.parses = True
        # A tree is not indexed only to find that it has no memory, unless that was asked for.
        if dry_run or not (claims.memory_files(tree) or (audit and find_checkout(root))):
            return _checked(tree, findings, warnings)
    try:
        with trees.opened(root) as (_, _, tree):
            return _checked(tree, findings, warnings)
    except CmsError as error:
        warnings.append(str(error))
        return []


def _checked(tree: Tree, findings: list[Json], warnings: list[str]) -> list[Document]:
    documents = [_read(path, tree.root, warnings) for path in claims.memory_files(tree)]
    for each in documents:
        found = claims.check_text(each.text or "", each.path, tree)
        findings += [finding | {"file": each.name, "project": tree.root} for finding in found]
    return documents


def _read(path: str, root: str, warnings: list[str]) -> Document:
    text = None
    try:
        if os.path.getsize(path) > MAX_BYTES:
            raise CmsError(f"{path} is larger than {MAX_BYTES >> 20} MB, and is left out.")
        text = claims.read_text(path)
    except (CmsError, OSError) as error:
        warnings.append(str(error))
    name = valid_unicode(path.removeprefix(f"{root}/") if root else path)
    is_automatic = path.startswith(paths.transcripts() + os.sep)
    return Document(
        valid_unicode(path), name, "auto-memory" if is_automatic else "instructions", text
    )
