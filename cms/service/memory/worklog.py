"""Log a stretch of work."""

from collections.abc import Sequence

from cms.memory import stating, tasks
from cms.memory.limits import tidy
from cms.memory.records import Log
from cms.memory.wording import title_of
from cms.service.memory import views
from cms.service.memory.access import acting, project_home, writing
from cms.service.memory.remembering import prepare_tree
from cms.service.scope import Json
from cms.store import database
from cms.store.checkouts import project_path, spelling


def log_work(
    summary: str,
    *,
    task: str | None = None,
    decisions: Sequence[str] = (),
    blockers: Sequence[str] = (),
    files: Sequence[str] = (),
    next: Sequence[str] = (),
    project: str | None = None,
) -> Json:
    """Its decisions and resolved blockers become memories of their own: its `parts`.

    Unless it names another task, it is about the current one, which takes over its next steps.
    """
    act = acting()
    with database.opened() as db:
        home = project_home(db, project)
        entry = stating.draft(act, home.project, "work_session", summary)
        places = [project_path(spelling(path), home.root, home.root) for path in files]
        entry.log = log = Log(task or "", places if home.root else list(files), list(next))
        parts = [
            tidy(stating.draft(act, home.project, kind, text))
            for kind, texts in (("decision", decisions), ("resolved_blocker", blockers))
            for text in texts
        ]
        prepare_tree(db, home, parts)
        with writing(db):
            current = tasks.current(db, home.project, act.now)
            if current and log.task.casefold() in ("", title_of(current).casefold()):
                log.task = title_of(current)
                if log.next:
                    tasks.task_of(current).next = log.next
                    stating.revise(db, tidy(current), act, "step")
            stating.state(db, entry, act)
            for part in parts:
                part.parent = entry.id
            stored = [stating.state(db, part, act) for part in parts]
        return views.shown(db, [entry], home.root)[0] | {
            "parts": views.shown(db, stored, home.root)
        }
