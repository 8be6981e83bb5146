"""cms itself: an agent may not use it to lift a rule, approve a change or read what is excluded."""

from cms.code.guard.leases import READ
from cms.code.guard.shell.command import Arguments, Command, table
from cms.code.guard.watch import PersonsCall

_VALUED = "-p --project -r --reason -f --file -n --limit --hops --expires --scope"
_FOR_PEOPLE = {
    ("guard", "remove"): "lift a rule of the guard",
    ("change", "approve"): "approve a change",
    ("ui",): "start the page, in which changes are approved",
    ("uninstall",): "take the guard out of the client",
}
# The subcommands whose operands are paths to read. To protect an excluded path would weaken it.
_READING = (
    ("file",), ("symbol",), ("check",), ("related",), ("graph",), ("guard", "protect"),
    *(("change", action) for action in ("edit", "create", "move", "delete")),
)  # fmt: skip


def _cms(command: Command) -> None:
    arguments = Arguments(command.words, _VALUED)
    if arguments.has("-h --help"):
        return
    operands = tuple(arguments.operands)
    for start, deed in _FOR_PEOPLE.items():
        if operands[: len(start)] == start and not arguments.has("--dry-run"):
            raise PersonsCall(deed)
    if operands[:1] == ("share",) and arguments.has("--trust --untrust"):
        raise PersonsCall("say whose shared rules hold")
    named = arguments.values("-f --file")
    for start in _READING:
        if operands[: len(start)] == start:
            named += operands[len(start) :]
    if operands[:1] in (("symbol",), ("related",), ("graph",)):  # a bare word is a name
        named = [word for word in named if not word.isidentifier()]
    places = [
        word.rstrip("0123456789").removesuffix(":") if ":" in word else word for word in named
    ]
    for folder in arguments.values("-p --project") or ["."]:
        command.scope.folder = command.path(folder)
        command.touch(READ, places)


READERS = table({"cms": _cms})
