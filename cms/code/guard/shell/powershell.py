"""Rewrite a PowerShell call as the bash call that touches the same files.

Only plain commands carry over: cmdlets with their paths, programs, pipes, redirects and variables.
"""

import re

from cms.text.strings import word_table

_PROGRAMS = word_table(
    rm="remove-item ri rm del erase rd rmdir",
    mv="move-item mi mv move",
    rename="rename-item rni ren",
    cp="copy-item cpi cp copy",
    touch="set-content sc add-content ac clear-content clc out-file new-item ni tee-object",
    cat="get-content gc cat type",
    cd="set-location sl cd chdir",
    pushd="push-location",
    popd="pop-location",
    ls="get-childitem gci ls dir",
    grep="select-string sls",
    true="write-host write-output test-path get-item resolve-path",
)
_NAMES_A_PATH = ("-path", "-literalpath", "-filepath")
_SWITCHES = "-recurse -force -append -nonewline -raw -simplematch -casesensitive -passthru".split()
_TOKEN = r"""#[^\n]*|@'[\s\S]*?(?:\n'@|\Z)|@"[\s\S]*?(?:\n"@|\Z)|&&|\|\||[;|\n{}()]|\d?>>?&?""" + (
    r"""|(?:'[^']*+'?|"[^"]*+"?|[^\s;|{}()>'"])++"""
)


def as_bash(command: str) -> str:
    text = command.replace("\\", "/").replace("`\n", " ").replace("`", "").replace("$env:", "$")
    lines: list[str] = []
    words: list[str] = []
    for token in [*re.findall(_TOKEN, text), ";"]:
        if token in ("&&", "||", *";|\n{}()"):
            lines += [" ".join(_step(words)), "|" if token == "|" and words else "\n"]
            words = []
        elif token[0] != "#" and token not in ("&", ","):
            words.append("''" if token.startswith(("@'", '@"')) else token)
    return "".join(lines)


def _step(words: list[str]) -> list[str]:
    if words[1:2] == ["="]:
        is_value = len(words) == 3 and words[2][0] in "'\""
        return [f"{words[0].lstrip('$')}={words[2]}"] if is_value else _step(words[2:])
    if not words or not (program := _PROGRAMS.get(words[0].lower())):
        return words
    at = next((n for n, word in enumerate(words) if word.lstrip("12")[:1] == ">"), len(words))
    named: dict[str, str] = {}
    operands, rest = [], iter(words[1:at])
    for word in rest:
        if word[0] != "-":
            operands.append(word)
        elif ":" not in word and not any(each.startswith(word.lower()) for each in _SWITCHES):
            named[word.lower()] = next(rest, "")
    first = [named[name] for name in ("-pattern", *_NAMES_A_PATH) if name in named]
    last = [named[name] for name in ("-destination", "-newname") if name in named]
    if program == "grep" and first and "-pattern" not in named:
        first, operands = operands, first
    paths = [path for word in (*first, *operands, *last) for path in word.split(",") if path]
    if program == "rename" and len(paths) == 2:
        program, paths[1] = "mv", f'"$(dirname {paths[0]})"/{paths[1]}'
    options = {"rm": ["-r"], "cp": ["-r"], "grep": ["-iE"]}.get(program, [])
    return [program, *options, *(paths[:1] if program == "touch" else paths), *words[at:]]
