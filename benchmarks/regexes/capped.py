"""Patterns that would grow faster than their input, and what keeps that input short."""

from benchmarks.regexes.collecting import Use

# By file, and a part of the pattern.
CAPS = {
    ("code/parsing/rules.py", "(?://.*"): "it sees one pair of braces, of at most 1,000 bytes",
    ("memory/graph/phrases.py", "each|every"): "it sees _LOOK_BACK, 40 characters",
    ("memory/instruction_files.py", "<!--.*?-->"): "it sees 4 * MAX_CHARS, 2,000 characters",
    ("memory/instruction_files.py", "#+$"): "it is searched for once blanks are single",
    ("service/erasing/files.py", "instincts:start"): "its text ends in the marker that it seeks",
    ("service/querying/catalog.py", "CREATE TEMP VIEW"): "it sees only cms's own views.sql",
    ("sync/codex/stretches.py", "(?!.*-----END)"): "it sees an excerpt, 2,000 characters",
    ("sync/gemini/calls.py", "Process Group PGID"): "it sees _FOOT_CHARACTERS, 1,000",
    ("sync/projects.py", "worktrees/"): "it is searched for only where it matches at the start",
    ("text/secret_names.py", "machine "): "it sees _NAME_LENGTH characters",
    ("text/secret_shapes.py", "w:([^"): "it sees 100 characters",
    ("text/secret_values.py", "25519"): "it sees values of fewer than 32 characters",
}


def cap_of(use: Use) -> str:
    for (file, part), cap in CAPS.items():
        if use.place.startswith(f"cms/{file}:") and part in str(use.pattern.pattern):
            return cap
    return ""
