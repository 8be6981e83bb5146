"""Check what a draft, the agents' instructions and the stored notes say about the code."""

import os
import re
import sqlite3
from collections.abc import Iterable
from glob import glob

from cms import clock, paths
from cms.beliefs.lifecycle import CONFIRMED, USERS_WORDS
from cms.code.claims.claim import MALFORMED, MOVED, REFUTED, UNCHECKABLE, VERIFIED
from cms.code.claims.prose import claims_in
from cms.code.index.tree import Tree
from cms.context.grounding import checker
from cms.errors import CmsError
from cms.service import verdicts
from cms.service.code import trees
from cms.service.scope import Json
from cms.store.checkouts import branch_at, find_checkout, spelling
from cms.text.strings import one_line, source_text, valid_unicode

MAX_BYTES = 1 << 20  # some 250,000 tokens: more than any answer or instruction file
MAX_CLAIMS = 20_000  # of one text
WORDS_CAP = 200
INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md")
# Below these, such a file is a sample or is meant for another project.
_OTHER_PROJECTS = re.compile(
    r"(?i)(?:^|/)[._]*(?:fixtures?|testdata|templates?|examples?|samples?|vendor|third.party)_*/"
)


def fact_check(text: str, *, project: str | None = None, file: str | None = None) -> list[Json]:
    """Each claim of a text with its verdict. Its links lead from `file`, if it came from one."""
    if len(text) > MAX_BYTES:
        raise _too_large("The text")
    with trees.opened(trees.root_of(project)) as (_, _, tree):
        return check_text(valid_unicode(text), file, tree)


def read_text(path: str) -> str:
    try:
        with open(paths.absolute(path), "rb") as file:
            return as_text(file.read(MAX_BYTES + 1), path)
    except OSError as error:
        raise CmsError(f"Cannot read {path}: {error.strerror}.") from error


def as_text(data: bytes, name: str) -> str:
    if len(data) > MAX_BYTES:
        raise _too_large(name)
    if (text := source_text(data)) is None:
        raise CmsError(f"{name} is no text: it holds a NUL byte.")
    return text


def _too_large(name: str) -> CmsError:
    return CmsError(
        f"{name} is larger than {MAX_BYTES >> 20} MB, which is the most that is checked."
    )


def check_project(
    files: Iterable[str] = (), *, project: str | None = None, strict: bool = False
) -> Json:
    """These files; or without any, all that agents are told and the stored notes."""
    findings: list[Json] = []
    with trees.opened(trees.root_of(project)) as (db, number, tree):
        named = [paths.absolute(file) for file in files]
        documents = _distinct(named) or memory_files(tree)
        for path in documents:
            source = {"file": _shown(path, tree), "id": None, "fails": True}
            findings += [each | source for each in check_text(read_text(path), path, tree)]
        notes = [] if named else _notes(db, number, tree.root)
    for note in notes:
        # What was only mined is withheld anyway, and may hold on another branch.
        theirs = note["stated"] or note["kind"] in USERS_WORDS or note["decision"] == CONFIRMED
        source = {"file": None, "line": None, "id": note["id"], "text": note["text"]}
        findings += [each | source | {"fails": theirs} for each in note["claims"]]
    for each in findings:
        wrong = each["verdict"] in (REFUTED, MOVED)
        each["fails"] = wrong if strict else each["fails"] and each["verdict"] == REFUTED
    counts = [each["verdict"] for each in findings]
    return {
        "ok": not any(each["fails"] for each in findings),
        "files": [_shown(path, tree) for path in documents],
        "notes": len(notes),
        **{verdict: counts.count(verdict) for verdict in (VERIFIED, MOVED, REFUTED, UNCHECKABLE)},
        "findings": findings,
    }


def check_text(text: str, file: str | None, tree: Tree) -> list[Json]:
    known: dict[str, Json] = {}
    findings, check = [], checker(tree)
    found = claims_in(text, _folder_of(file, tree) if file else "")
    if len(found) > MAX_CLAIMS:
        raise CmsError(
            f"{file or 'The text'} makes more than {MAX_CLAIMS:,} claims, "
            "which is the most that are checked."
        )
    for claim, line, words in found:
        if (key := claim.stored()) not in known:
            known[key] = verdicts.as_json(check(claim))
        said = one_line(words, WORDS_CAP)
        shown = {"claim": said, "subject": None} if claim.stance == MALFORMED else {}
        findings.append(known[key] | {"line": line, "text": said} | shown)
    return findings


def _shown(path: str, tree: Tree) -> str:
    folder, name = os.path.split(paths.absolute(path))
    return spelling(os.path.join(os.path.realpath(folder), name)).removeprefix(f"{tree.root}/")


def _folder_of(path: str, tree: Tree) -> str:
    """From the root; '' for a file outside the tree."""
    shown = _shown(path, tree)
    return "" if os.path.isabs(shown) else shown.rpartition("/")[0] or "."


def memory_files(tree: Tree) -> list[str]:
    """All that agents are told in this tree."""
    return _distinct(_instructions(tree) + auto_memory(tree.root))


def _distinct(files: list[str]) -> list[str]:
    """CLAUDE.md is often a link to AGENTS.md, which is then the one to name."""
    by_target = {os.path.realpath(p): p for p in sorted(files, key=os.path.islink)[::-1]}
    return [path for path in dict.fromkeys(files) if path in by_target.values()]


def _instructions(tree: Tree) -> list[str]:
    found = [path for name in INSTRUCTIONS for path in (name, *tree.ending_with(name))]
    found = [path for path in found if not _OTHER_PROJECTS.search(path)]
    found += [".claude/CLAUDE.md", *glob(".claude/rules/*.md", root_dir=tree.root)]
    ordered = sorted(dict.fromkeys(found), key=lambda path: path.count("/"))
    return list(filter(os.path.isfile, (f"{tree.root}/{path}" for path in ordered)))


def auto_memory(root: str) -> list[str]:
    """The client keeps one folder of them for all of a repository's worktrees."""
    checkout = find_checkout(root)
    roots = dict.fromkeys((checkout.main_root() if checkout else root, root))
    folders = map(paths.auto_memory, roots)
    found = [os.path.join(f, name) for f in folders for name in glob("*.md", root_dir=f)]
    return sorted(filter(os.path.isfile, found))


def _notes(db: sqlite3.Connection, project: int, root: str) -> list[Json]:
    rows = db.execute(
        """SELECT id, text, status, kind, decision, confidence, false AS stated FROM instincts
           WHERE project = ?1 AND status = 'active' AND claims != '' UNION ALL
           SELECT id, text, status, kind, decision, confidence, true FROM memories
           WHERE project = ?1 AND status = 'active' AND claims != '' AND branch IN ('', ?2)
           AND expires_at NOT BETWEEN 1 AND ?3 ORDER BY confidence DESC""",
        (project, branch_at(root), clock.now()),
    )
    return verdicts.checked(db, [dict(row) for row in rows], root)
