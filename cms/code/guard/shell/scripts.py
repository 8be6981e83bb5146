"""Python and JavaScript given on the command line: the files that it plainly opens.

That is a file call whose argument is a string, or a name that was just given one.
"""

import re

from cms.code.guard.leases import DELETE, WRITE
from cms.code.guard.shell.command import Arguments, Command, table
from cms.code.guard.shell.programs import any_program
from cms.text.strings import word_table

_CODE_OPTIONS = "-c -e -p --eval --print"
_EFFECTS = word_table(
    read="open read_text read_bytes readFile readFileSync load_dotenv",
    write="write_text write_bytes writeFile writeFileSync appendFile appendFileSync touch",
    delete="remove unlink rmtree unlinkSync rmSync",
)
# Whole strings and comments are tokens, so that what they mention is not taken for code.
_TOKEN = (
    r"(?s)(?:'{3}(?:\\.|[^\\])*?(?:'{3}|\\?\Z)|'(?:\\.|[^'\\\n])*+'?)"
    r'|(?:"{3}(?:\\.|[^\\])*?(?:"{3}|\\?\Z)|"(?:\\.|[^"\\\n])*+"?)'
    r"|`[^`]*+`?|#[^\n]*|\w+|\S"
)


def _interpreter(command: Command) -> None:
    words = command.words
    at = next((n for n, word in enumerate(words) if word in (*_CODE_OPTIONS.split(), "-")), None)
    if at is not None and words[at] != "-" and not Arguments(words[:at]).operands:
        code, command.words = "".join(words[at + 1 : at + 2]), words[at + 2 :]
    else:
        takes_input = Arguments(words).operands[:1] in ([], ["-"])
        code = "\n".join(command.stdin()) if takes_input else ""
    any_program(command)
    if any(name in code for name in _EFFECTS) and "chdir" not in code:
        _read_code(command, re.findall(_TOKEN, code))


def _read_code(command: Command, tokens: list[str]) -> None:
    names: dict[str, str] = {}
    tokens = [*_without_path_calls(tokens), *[""] * 7]

    def path_in(token: str) -> str:
        return token[1:-1] if token[:1] in ("'", '"') else names.get(token, "")

    for at, token in enumerate(tokens[:-7]):
        following = tokens[at + 1 : at + 8]
        if following[0] == "=" or tokens[at - 1] == "for":
            is_whole = following[0] == "=" and following[2] not in ("+", "/", "%", ".")
            names[token] = path_in(following[1]) if is_whole else ""
        elif token in _EFFECTS and following[0] == "(":
            owner = tokens[at - 2] if tokens[at - 1] == "." else ""
            if token == "remove" and owner != "os":
                continue
            path = path_in(owner) or (path_in(following[1]) if following[2] in ",)" else "")
            effect = _EFFECTS[token]
            if token == "open" and any(map(_is_writing_mode, following)):
                effect = WRITE
            (command.sweep if effect == DELETE else command.touch)(effect, [path])


def _without_path_calls(tokens: list[str]) -> list[str]:
    """`pathlib.Path("a")` stands for "a"."""
    kept: list[str] = []
    for token in tokens:
        kept.append(token)
        if token == ")" and kept[-4:-2] == ["Path", "("]:
            kept[-6 if kept[-6:-4] == ["pathlib", "."] else -4 :] = [kept[-2]]
    return kept


def _is_writing_mode(token: str) -> bool:
    return token[:1] in ("'", '"') and token[1:-1].strip("bt") in ("w", "a", "x", "r+", "w+", "a+")


READERS = table({"python node bun deno": _interpreter})
