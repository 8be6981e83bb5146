"""Which file each agent reads, and what a new one must begin with. Paths are from the root."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from cms.context.instructions import NAMES, read_start
from cms.service.instructing import marked_block

SHARED = "AGENTS.md"
_IMPORTS_SHARED = re.compile(r"(?m)^@(?:\.\.?/)?AGENTS\.md\s*$")


class Agent(NamedTuple):
    files: tuple[str, ...]  # all that its block may be in; the first is the usual one
    signs: tuple[str, ...]  # that a project is worked on with it
    always: str = ""  # the line of front matter without which it loads the file only at times


AGENTS = {
    "claude": Agent(("CLAUDE.md", ".claude/CLAUDE.md", SHARED), (*NAMES, ".claude")),
    "codex": Agent((SHARED, "AGENTS.override.md"), (SHARED, "AGENTS.override.md", ".codex")),
    "gemini": Agent(("GEMINI.md",), ("GEMINI.md", ".gemini")),
    "cursor": Agent((".cursor/rules/cms.mdc",), (".cursor", ".cursorrules"), "alwaysApply: true"),
    "copilot": Agent(
        (".github/copilot-instructions.md",),
        (".github/copilot-instructions.md", ".github/instructions"),
    ),
    "aider": Agent(("CONVENTIONS.md",), (".aider.conf.yml", ".aider.chat.history.md")),
    "opencode": Agent((SHARED, "CLAUDE.md"), ("opencode.json", "opencode.jsonc", ".opencode")),
    "antigravity": Agent(
        (".agents/rules/cms.md", ".agent/rules/cms.md"),
        (".agents/rules", ".agent/rules"),
        "trigger: always_on",
    ),
    "kiro": Agent((".kiro/steering/cms.md",), (".kiro",), "inclusion: always"),
}


def file_of(agent: str, root: Path, block: str, coming: Collection[Path] = ()) -> Path:
    """One that it reads, and whose making hides no other from it. `coming` are about to be made."""
    usual, other = (root / AGENTS[agent].files[place] for place in (0, -1))
    if agent == "claude":
        return _claude_reads(root, block)
    if agent == "codex":
        takes_other = bool(start_of(other).strip())  # an override wins
    elif agent == "opencode":
        takes_other = other.is_file() and not (os.path.lexists(usual) or usual in coming)
    else:
        takes_other = other.parent.is_dir() and not usual.parent.is_dir()
    return other if takes_other else usual


def _claude_reads(root: Path, block: str) -> Path:
    path = claude_file(root, block)
    imports = _IMPORTS_SHARED.search(start_of(path)) and (root / SHARED).is_file()
    return root / SHARED if imports and not marked_block.is_marked(path, block) else path


def claude_file(root: Path, block: str) -> Path:
    """One that the client reads: AGENTS.md only counts in the absence of the others."""
    present = [root / name for name in NAMES if os.path.lexists(root / name)]
    shared = [path for path in present if path.name == "CLAUDE.md"]
    if not present and os.path.lexists(root / SHARED):
        return root / SHARED
    holding = (path for path in shared if marked_block.is_marked(path, block))
    return next(holding, None) or next(iter(shared), root / "CLAUDE.md")


def opening(path: Path) -> str:
    """A new CLAUDE.md would hide the AGENTS.md beside it from the client, so it imports that."""
    above = path.parent.name == ".claude"
    shared = (path.parent.parent if above else path.parent) / SHARED
    if path.name in ("CLAUDE.md", "CLAUDE.local.md") and shared.is_file():
        return f"@{'../' * above}{SHARED}\n"
    return front_matter(path)


def front_matter(path: Path) -> str:
    """Only a file that is named after cms has any."""
    for agent in AGENTS.values():
        if agent.always and any(map(path.match, agent.files)):
            return f"---\n{agent.always}\n---\n"
    return ""


def start_of(path: Path) -> str:
    return read_start(str(path)) or ""
