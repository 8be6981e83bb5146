"""The checks of `cms doctor` on how each client starts cms."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from cms.code.guard import book
from cms.errors import CmsError
from cms.service.installing import server_entry, wiring
from cms.service.installing.finding import Finding
from cms.service.installing.hosts import CLAUDE, HOSTS, Host, Scope

HOOK_SECONDS = 10


def claude_hooks(folder: Path) -> Iterator[Finding]:
    found = wiring.inspect_all(folder)
    yield from _obstacles(found)
    is_wired, has_plugin = any(each.wired for each in found), wiring.has_plugin(found)
    if not is_wired and has_plugin:
        yield Finding("ok", "the plugin is enabled")
        yield _try_hook(wiring.own_program(), CLAUDE)
    elif not is_wired and _only_others_in_use():
        yield Finding("ok", "Claude Code is not in use here")
    elif not is_wired:
        yield Finding("failed", f"cms is not in {found[0].path}", "Run `cms install`.")
    elif not _missing(found) and (tools := wiring.unguarded_tools(found)):
        detail = f"the PreToolUse matcher is outdated, so the guard misses {', '.join(tools)}"
        yield Finding("failed" if book.load().rules else "warning", detail, "Run `cms install`.")
    else:
        yield _completeness(found, CLAUDE)
    yield from _commands(found, CLAUDE)


def _only_others_in_use() -> bool:
    return not CLAUDE.is_in_use() and any(host.is_in_use() for host in HOSTS.values())


def other_hooks(host: Host, folder: Path) -> Iterator[Finding]:
    """Silent about a client that is not in use, and never a failure for one that is not wired."""
    try:
        found = wiring.inspect_all(folder, host)
    except CmsError as error:
        yield Finding("warning", str(error))
        return
    if any(each.wired for each in found):
        yield from _obstacles(found)
        yield _completeness(found, host)
        yield from _commands(found, host)
    elif host.is_in_use():
        detail = f"{host.title} has no hooks of cms; `cms install{host.option()}` adds them"
        yield Finding("ok", detail)


def servers(folder: Path) -> Iterator[Finding]:
    """The server is optional, so nothing here fails."""
    for host in HOSTS.values():
        for place in dict.fromkeys(host.servers(scope, folder) for scope in get_args(Scope)):
            try:
                programs = server_entry.registered(place)
            except CmsError as error:
                yield Finding("warning", str(error))
                break
            whose = ", for this project" * (len(place.keys) > 1)
            for program in programs:
                if shutil.which(program):
                    yield Finding("ok", f"registered in {place.path}{whose}")
                else:
                    detail = f"{place.path} names {program}, which does not exist"
                    yield Finding("warning", detail, f"Run `cms install{host.option()}` again.")


def _obstacles(found: list[wiring.Wiring]) -> Iterator[Finding]:
    for each in found:
        fatal = each.disabled or any(entry.voids_file for entry in each.flat_entries)
        for warning in each.warnings:
            yield Finding("failed" if fatal else "warning", warning)


def _missing(found: list[wiring.Wiring]) -> list[str]:
    return [event for event in found[0].missing if all(event in each.missing for each in found)]


def _completeness(found: list[wiring.Wiring], host: Host) -> Finding:
    if missing := _missing(found):
        remedy = f"Run `cms install{host.option()}`."
        return Finding("failed", f"no hook for {', '.join(missing)}", remedy)
    return Finding("ok", f"wired in {' and '.join(str(e.path) for e in found if e.wired)}")


def _commands(found: list[wiring.Wiring], host: Host) -> Iterator[Finding]:
    commands = {hook.command: hook for each in found for hook in each.commands}
    for hook in commands.values():
        if hook.program is not None and not hook.executable:
            state = "cannot be run" if hook.exists else "does not exist"
            remedy = f"Run `cms install{host.option()}` again."
            yield Finding("failed", f"{hook.program} {state}", remedy)
        elif hook.wrapper or hook.program is None:
            # A repository's settings can name anything, so only the bare program is ever tried.
            yield Finding("ok", f"your own command `{hook.command}` is wired, and was not tried")
        else:
            yield _try_hook(hook.program, host)
    prompts = {"UserPromptSubmit", "BeforeAgent"}
    run = (
        [hook for each in found for hook in each.commands] if host.runs_twice else commands.values()
    )
    if sum(not prompts.isdisjoint(hook.events) for hook in run) > 1:
        yield Finding(
            "warning", "several commands run cms on each prompt", "Uninstall all but one."
        )


def _try_hook(program: Path, host: Host) -> Finding:
    """Run it on an event in a scratch data folder, where it must leave its telemetry."""
    if program != wiring.own_program():
        remedy = f"Run `cms install{host.option()}` to use this one."
        return Finding("warning", f"{program} belongs to another installation of cms", remedy)
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "run the tests"})
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"CMS_HOME": scratch, "CMS_DISABLE": "", "CMS_BUDGET_MS": ""}
        started = time.perf_counter()
        try:
            done = subprocess.run(
                [program], input=event.encode(), capture_output=True, env=environment,
                timeout=HOOK_SECONDS, check=False,
            )  # fmt: skip
        except (OSError, subprocess.TimeoutExpired) as error:
            return Finding("failed", f"{program} does not run: {error}", "Reinstall cms.")
        milliseconds = round(1000 * (time.perf_counter() - started))
        if not Path(scratch, "state", "telemetry.log").exists():
            cause = done.stderr.decode(errors="replace").strip()[-200:] or "it does nothing"
            return Finding("failed", f"{program} does not work: {cause}", "Reinstall cms.")
    return Finding("ok", f"{program} answers in {milliseconds} ms")
