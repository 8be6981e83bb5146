"""Whether a text has the literals that a regular expression requires.

The expression is never run, as it could take for ever. Whatever is not understood may match.
"""

MAX_CHARS = 4096
MAX_DEPTH = 20
# Alternatives, each a list of what it requires: a literal, or one of further alternatives.
Needs = list[list["str | Needs"]]
ANYTHING: Needs = [[]]
_ONE_LETTER_ESCAPES = "bBdDsSwWAzZnrtfvh<>`'"


def needs_of(pattern: str, *, basic: bool = False) -> Needs:
    """In a `basic` one, as grep takes by default, groups and choices are written with `\\`."""
    if len(pattern) > MAX_CHARS:
        return ANYTHING
    tokens = _tokens(pattern, basic)
    try:
        needs = _alternatives(tokens, 0)
    except (ValueError, IndexError):
        return ANYTHING
    return ANYTHING if tokens else needs


def are_met(needs: Needs, text: str) -> bool:
    return any(
        all(need in text if isinstance(need, str) else are_met(need, text) for need in required)
        for required in needs
    )


def _tokens(pattern: str, basic: bool) -> list[str]:
    """Characters and escapes, last first."""
    tokens, characters = [], iter(pattern)
    for character in characters:
        token = character + next(characters, "") if character == "\\" else character
        if basic and token[-1] in "(){}|+?":
            token = token[1:] or f"\\{token}"
        tokens.append(token)
    return tokens[::-1]


def _alternatives(tokens: list[str], depth: int) -> Needs:
    if depth > MAX_DEPTH:
        raise ValueError
    found: Needs = [[]]
    while tokens and tokens[-1] != ")":
        token, atoms = tokens.pop(), found[-1]
        if token in "|\n":
            found.append([])
        elif token == "(":
            atoms.append(_group(tokens, depth))
        elif token in "*?{":  # what it follows may be absent
            while token == "{" and tokens.pop() != "}":
                pass
            atoms[-1:] = [ANYTHING]
        elif token == "[":
            _skip_class(tokens)
            atoms.append(ANYTHING)
        elif token in ".^$+" or (token[0] == "\\" and token[-1] in _ONE_LETTER_ESCAPES):
            if token != "+" or not tokens or tokens[-1] not in "*?{":  # else as `a*`
                atoms.append(ANYTHING)
        elif token[0] == "\\" and token[-1].isalnum():
            raise ValueError  # it takes an argument, as \x41 and \p{L} do
        else:
            atoms.append(token[-1])
    return [_runs(atoms) for atoms in found]


def _group(tokens: list[str], depth: int) -> Needs:
    if tokens[-2:] == [":", "?"]:
        del tokens[-2:]
    elif tokens[-1] in "?*":
        raise ValueError  # flags, or a look around
    inner = _alternatives(tokens, depth + 1)
    tokens.pop()
    return inner


def _skip_class(tokens: list[str]) -> None:
    if tokens[-1] == "^":
        tokens.pop()
    inside = [tokens.pop()]
    while tokens[-1] != "]" or (inside[-1] == ":" and "[" in inside):  # as in [[:alpha:]]
        inside.append(tokens.pop())
    tokens.pop()
    # Dialects disagree on where such a class ends.
    if "\\]" in inside or "".join(inside).replace("[:", "").count("["):
        raise ValueError


def _runs(atoms: "list[str | Needs]") -> "list[str | Needs]":
    """Neighbouring characters make one literal."""
    runs: list[str | Needs] = []
    for atom in atoms:
        if isinstance(atom, str) and runs and isinstance(runs[-1], str):
            runs[-1] += atom
        else:
            runs.append(atom)
    return runs
