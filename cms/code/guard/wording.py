"""What the agent is told when a call is refused: why, in the user's words, and what to do."""

import os

from cms.code.guard.entries import EXCLUDE, PENDING, Rule
from cms.code.guard.leases import DELETE, MOVE, READ, Lease, effects
from cms.code.guard.places import below
from cms.code.guard.watch import Breach
from cms.store.checkouts import real

_NO_DETOUR = "Do not try another way round."
_VERBS = {READ: "read", MOVE: "move", DELETE: "delete"}


def refusal(breach: Breach, leases: list[Lease], cwd: str) -> str:
    path, verb = shown(breach.path, cwd), _VERBS.get(breach.effect, "change")
    inside = f" (in {shown(breach.through, cwd)})" if breach.through else ""
    start = f"cms guard: this call could {verb} {path}{inside}, against the user's"
    return f"{start} {breach.rule.quoted()}\n{_advice(breach, leases, cwd)} {_NO_DETOUR}"


def _advice(breach: Breach, leases: list[Lease], cwd: str) -> str:
    path = shown(breach.path, cwd)
    if breach.rule.kind == EXCLUDE and breach.through and breach.effect == READ:
        return (
            "Narrow the call: name other folders or file types, or leave that path out "
            f"(glob `!{os.path.basename(breach.rule.path)}`, `--exclude`, `--exclude-dir`)."
        )
    if breach.rule.kind == EXCLUDE:
        return "It may be neither read nor changed. Work without it, or ask the user."
    for lease in leases:
        is_this = (breach.effect, breach.path) in effects(lease)
        if is_this and lease.status == PENDING and not lease.has_expired():
            return f"Your request is waiting: ask the user to run `cms change approve {lease.id}`."
    action = _VERBS.get(breach.effect) or ("edit" if os.path.lexists(breach.path) else "create")
    places = [path, shown(breach.destination, cwd) or "DESTINATION"][: 1 + (action == "move")]
    return (
        f"You may read it. If the change is needed, run `cms change {action} "
        f'{" ".join(map(_quoted, places))} --reason "why"`, ask the user to approve it with '
        "`cms change approve`, and then try again."
    )


def for_people(deed: str) -> str:
    return f"cms guard: only a person may {deed}. Ask the user to do it. {_NO_DETOUR}"


def unreadable(rule: Rule) -> str:
    return (
        "cms guard: this call is too large or too intricate to check, and it mentions the "
        f"subject of the user's {rule.quoted()}\nSplit it into smaller calls."
    )


def shown(path: str, cwd: str) -> str:
    """From the agent's folder, if it lies in there."""
    names = below(real(cwd), path)
    return path if names is None else "/".join(names) or "."


def _quoted(word: str) -> str:
    if all(character.isalnum() or character in "/._-" for character in word):
        return word
    return "'" + word.replace("'", "'\\''") + "'"
