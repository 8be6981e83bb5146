"""Any text as a shell call. It is only analysed, never run."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from unittest.mock import patch

from benchmarks.fuzz.world import PROTECTED, World
from cms.code.claims.commands import command_claims
from cms.code.guard import book
from cms.code.guard.shell.running import check_command
from cms.code.guard.watch import Breach, PersonsCall, Watch
from cms.store.checkouts import is_within
from cms.sync.own_commands import without_own_words
from cms.text import outcomes, shell
from cms.text.clean import clean_output, output_kind
from cms.text.signatures import signatures

OUTCOMES = (outcomes.PASSED, outcomes.FAILED, outcomes.NOT_RUN, outcomes.UNKNOWN)


def judging(world: World, data: bytes) -> None:
    """The call, a form feed, and its output."""
    command, _, output = data.decode(errors="replace").partition("\f")
    steps = shell.split(command)
    assert len(steps) <= shell.MAX_STEPS
    after_another = shell.split(f"true\n{command}")[1:]
    assert [each.words for each in after_another] == [each.words for each in steps]
    quoted = "'" + command.replace("'", "'\\''") + "'"
    assert [each.words for each in shell.split(f"echo {quoted}")] == [("echo", command)]
    output = clean_output(output, output_kind(command))
    for status in ("ok", "error", "denied"):
        verdicts = [outcome for _, outcome in outcomes.judge_steps(command, status, output)]
        whole = outcomes.judge(command, status, output)
        assert {whole, *verdicts} <= set(OUTCOMES)
        assert status == "ok" or whole != outcomes.PASSED, "a call that failed has passed"
        assert status != "denied" or {whole, *verdicts} == {outcomes.NOT_RUN}
    assert all("\n" not in each for each in signatures(output))
    assert "cms" in command or without_own_words(command) == command
    command_claims(command, "")


def guard(world: World, data: bytes) -> None:
    command = data.decode(errors="replace")
    _is_refused(world, command, powershell=len(data) % 4 == 0)
    assert _is_refused(world, f"rm {PROTECTED}\n{command}"), "what follows has hidden a breach"
    quoted = "'" + command.replace("'", "'\\''") + "'"
    assert not _is_refused(world, f": {quoted}"), "a quoted word was taken for a command"


def _is_refused(world: World, command: str, powershell: bool = False) -> bool:
    """A call that is too large to follow is refused if it names what is ruled."""
    cwd = str(world.shop)
    listers = {name: _confined(getattr(os, name), world) for name in ("listdir", "scandir")}
    with suppress(Breach, PersonsCall), patch.multiple(os, **listers):
        try:
            check_command(Watch(book.load(), cwd), command, cwd, powershell=powershell)
        except (OverflowError, RecursionError):
            return PROTECTED in command and not command.startswith(": '")
        return False
    return True


def _confined(lister: Callable[[str], Any], world: World) -> Callable[[str], Any]:
    """`/**` must not walk this machine's disk. In the hook, the guard's deadline ends that."""

    def confined(folder: str) -> Any:
        if not is_within(os.path.realpath(folder), str(world.home)):
            raise PermissionError(folder)
        return lister(folder)

    return confined
