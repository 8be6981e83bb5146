"""What a tool call brings to mind: the fix for an error, a file's notes and habits, a dead end."""

import os

from cms.context import hints
from cms.context.hints import Hint
from cms.context.items import hint_item, proof, worded
from cms.context.notes import offer_notes
from cms.context.request import Scene
from cms.context.sieve import Sieve
from cms.store.checkouts import spelling
from cms.text import triggers
from cms.text.dead_ends import fits, is_dead_end

MAX_FILES = 8  # of one call
MAX_LINT_RULES = 3
MAX_COMMAND_WORDS = 200


def after_error(scene: Scene, sieve: Sieve) -> None:
    from cms.text.signatures import signatures

    request = scene.request
    errors = signatures(request.error or request.suspected_error)
    known = hints.triggered(scene.db, scene.project, list(map(triggers.on_error, errors)))
    if hint := remedy_among(known, request.command, bool(request.error)):
        text = f"This error has been met before: {hint.line} ({proof(hint, scene.now)})"
        sieve.offer(worded(hint, text, "the same error had this remedy"))


def remedy_among(known: list[Hint], command: str, surely_failed: bool) -> Hint | None:
    """The first of the hints for an error that suits the command which gave it."""
    words = _words(command)
    programs = set(map(triggers.program_of, words))
    for hint in known:
        # Where the exit is hidden, another program may only be showing an old log. And what
        # worked for one program says little for another, unless it mended their surroundings.
        travels = hint.active and hint.domain == "prerequisite" and surely_failed
        replaces = hint.line.startswith("use ") and not hint.folder
        tried = replaces and fits(words, hint.command)
        if (hint.program in programs or travels) and not tried:
            return hint
    return None


def after_read(scene: Scene, sieve: Sieve) -> None:
    for path in _each_from_root(scene, scene.request.read):
        offer_notes(scene, sieve, [path, *scene.former_names(path)])


def after_edit(scene: Scene, sieve: Sieve) -> None:
    edited = _each_from_root(scene, scene.request.edited)
    for path in edited:
        _after_edit_of(scene, sieve, path, edited)


def _after_edit_of(scene: Scene, sieve: Sieve, path: str, edited: list[str]) -> None:
    names = [path, *scene.former_names(path)]
    offer_notes(scene, sieve, names)
    events = [triggers.on_language(path), *map(triggers.on_edit, names)]
    found = hints.triggered(scene.db, scene.project, events)
    habits = [hint for hint in found if hint.kind == "lint"]
    # A rule's bare name says less than its message. The same few stand for the whole session.
    for hint in sorted(habits, key=lambda hint: ": " not in hint.text)[:MAX_LINT_RULES]:
        sieve.offer(hint_item(hint, scene.now, "the first edit in this language"))
    for hint in found:
        others = [other for other in hint.weighted_files() if other not in names + edited]
        if hint.kind == "place" and not set(others).issubset(scene.opened):
            item = hint_item(hint, scene.now, f"{path} was edited")
            item.files = others
            sieve.offer(item)


def _each_from_root(scene: Scene, paths: str) -> list[str]:
    return [_from_root(scene, path) for path in paths.split("\0")[:MAX_FILES]]


def _from_root(scene: Scene, path: str) -> str:
    from cms.store.identity import project_folder

    root = scene.root or (project_folder(scene.db, scene.project) if scene.project else "")
    if not os.path.isabs(path) and spelling(path)[1:3] != ":/":
        path = os.path.normpath(os.path.join(scene.request.folders[0], path))
    if scene.root and not spelling(path).startswith(f"{root}/"):
        path = os.path.realpath(path)  # as the root is
    return spelling(path).removeprefix(f"{root}/")


def before_run(scene: Scene, sieve: Sieve) -> None:
    command = scene.request.about_to_run
    programs = dict.fromkeys(map(triggers.program_of, _words(command)))
    found = hints.triggered(scene.db, scene.project, list(map(triggers.on_run, programs)))
    if not (dead_ends := [h for h in found if h.kind == "fix" and h.active and h.avoid]):
        return
    from cms.text.shell import split  # it needs `re`, so only now

    steps = split(command)
    # A variable may have been set, or a file sourced, by an earlier step.
    prepared = [
        word
        for step in steps
        if step.words[:1] in (("export",), ("source",))
        for word in step.words
    ]
    for hint in dead_ends:
        for step in steps:
            if is_dead_end(
                [*step.assignments, *step.words, *prepared, "&&"], hint.avoid, hint.command
            ):
                item = hint_item(hint, scene.now, "a known dead end")
                item.key = f"denied:{hint.key}"  # once, even if the briefing has named it
                sieve.offer(item)
                return


def _words(command: str) -> list[str]:
    for separator in ";|&()":
        command = command.replace(separator, " ")
    return command.split()[:MAX_COMMAND_WORDS]
