"""Which wishes rule one another out, though neither forbids anything."""

import re

from cms.patterns.speech.tools import exclusions, rivals

# The values of one setting. They are no tools, so naming one corrects no command.
_VALUES = exclusions(
    "single double",
    "camelcase snakecase pascalcase kebabcase",
    "lowercase uppercase",
    "singular plural",
    "relative absolute",
    "lf crlf",
    "esm commonjs",
    "rebase merge",
    "british american",
    "english french german spanish portuguese italian dutch russian chinese japanese korean",
)
_CASE_STYLE = re.compile(r"\b(camel|snake|pascal|kebab|lower|upper)[ _-]case")
# Phrases that take one value: a branch has one base, but many things can be run.
_SETTING = re.compile(
    r"\b(?:(?P<branch_from>branch(?:es|ing)? (?:from|off))"
    r"|(?P<rebase_onto>rebas(?:e|ing) (?:on|onto|against))"
    r"|(?P<pr_against>prs? (?:against|into|at)))\b"
)


def with_settings_joined(text: str) -> str:
    """Makes one term of "snake case", and of "branch off", whose preposition would be lost."""
    if "case" in text:
        text = _CASE_STYLE.sub(r"\1case", text)
    if ("branch" in text or "rebas" in text or "pr" in text) and _SETTING.search(text):
        text = _SETTING.sub(lambda found: found.lastgroup or "", text)
        return " ".join(word for word in text.split() if word != "branch")
    return text


def opposites(word: str) -> set[str]:
    return rivals(word) or _VALUES.get(word, set())


def exclude(one: frozenset[str], other: frozenset[str]) -> bool:
    """Whether they are one wish, with different values in one place."""
    ours, theirs, shared = one - other, other - one, one & other
    if not ours or not theirs:
        return False
    # "2 spaces" opposes "4 spaces" by its number, and "tabs" whatever its number.
    ours, theirs = (frozenset(w for w in side if not w.isdigit()) for side in (ours, theirs))
    if not ours and not theirs:
        return not all(word.isdigit() for word in shared)
    if len(ours) != 1 or len(theirs) != 1:
        return False
    return theirs <= opposites(min(ours)) or not shared.isdisjoint(_SETTING.groupindex)
