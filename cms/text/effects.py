"""Whether an everyday shell step, one that does no work of the project's, changes anything."""

import re

from cms.text.shell import Step, split
from cms.text.vocabulary import DATABASE_CLIENTS
from cms.text.wrappers import operands, unwrap

FILE_CHANGES = frozenset("rm mkdir cp mv ln chmod touch kill pkill killall".split())
_GIT_CHANGES = frozenset(
    "add commit push pull fetch checkout switch stash reset restore tag branch clean config".split()
)
_SETS_UP_A_SHELL = frozenset(("export", "unset", "source", "nvm"))
_WRITES = re.compile(r"(?i)\b(?:create|alter|drop|insert|update|delete|truncate|grant|flush\w*)\b")
_ONLY_SHOWS = frozenset(
    """ls tree find fd cat bat head tail less grep egrep rg ag sed awk cut tr sort uniq wc nl jq
    diff file stat du df pwd cd echo printf sleep true test [ which type command env printenv
    date ps pgrep lsof ss netstat ping""".split()
)
_SHOWING_VERBS = frozenset("status diff log logs show ps ls list view blame".split())
_MAY_CHANGE = re.compile(
    r"\b(?:git (?!status|diff|log|show)|sed -i|config set|"
    rf"(?:{'|'.join(sorted(FILE_CHANGES | _SETS_UP_A_SHELL | DATABASE_CLIENTS))})\b)|>> ?[.\w]"
)


def may_have_changes(command: str) -> bool:
    """A quick test that spares most commands a parse."""
    return bool(_MAY_CHANGE.search(command))


def changes(step: Step) -> bool:
    """Whether it is known to change files, processes, data or the shell."""
    name, words = unwrap(step.words)
    if name == "git":
        verb, *rest = operands("git", words) or [""]
        only_lists = verb in ("branch", "tag", "config") and not rest
        return verb in _GIT_CHANGES and not only_lists and rest[:1] != ["list"]
    if name in DATABASE_CLIENTS:
        return bool(_WRITES.search(step.text))
    if name in _SETS_UP_A_SHELL:
        return step.after in ("", ";")  # before `&&`, it is part of the command that it prepares
    edits = name == "sed" and any(word.startswith("-i") for word in words)
    return name in FILE_CHANGES or edits or words[1:3] == ("config", "set") or bool(written(step))


def written(step: Step) -> str:
    """Its redirect into a file that is no scratch file, as written; or ''."""
    for operator, target in step.redirects:
        if operator in (">", ">>") and not target.startswith(("/dev/", "/tmp")):
            return f"{operator} {target}"
    return ""


def only_looks(command: str) -> bool:
    """Whether it is known to change nothing. Many commands are neither this nor `changes`."""
    return all(
        not changes(step)
        and (
            not step.words or step.words[0] in _ONLY_SHOWS or _SHOWING_VERBS & set(step.words[1:3])
        )
        for step in split(command)
    )
