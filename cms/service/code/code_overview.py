"""`cms index`: bring a tree's index up to date, and say what it holds."""

import json
import time
from collections import Counter

from cms.code.index import building, records
from cms.errors import CmsError
from cms.service import indexing
from cms.service.code import trees
from cms.service.scope import Json
from cms.store import database

_COUNTS = "definitions imports exports env_reads flag_reads runnables mentions damaged".split()


def index(*, project: str | None = None, force: bool = False) -> Json:
    started, root = time.monotonic(), trees.root_of(project)
    trees.refuse_unfit(root)
    with database.opened() as db:
        if indexing.was_forgotten(db, root):
            raise CmsError(f"{root} was forgotten. A new session or memory there starts it anew.")
        done = indexing.refresh(db, root, anew=force)
        with building.writing(root) as held:
            if (stored := building.noted(held, "totals")) is None:
                sums = ", ".join(f"sum({name})" for name in _COUNTS)
                query = f"SELECT language, parser, count(*), {sums} FROM files GROUP BY 1, 2"
                stored = json.dumps(held.execute(f"{query} ORDER BY 3 DESC").fetchall())
                building.note(held, "totals", stored)
    groups = json.loads(stored)
    skipped: Counter[str] = Counter()
    for _, parser, files, *_ in groups:
        skipped[parser] += files * (parser in records.SKIPPED)
    totals = {name: sum(row[at] for row in groups) for at, name in enumerate(_COUNTS, 3)}
    totals["references"], totals["syntax_errors"] = totals.pop("mentions"), totals.pop("damaged")
    return {
        "root": root,
        "files": sum(row[2] for row in groups),
        "changed": done.changed,
        "moved": done.moved,
        "removed": done.removed,
        **totals,
        "languages": [
            {"language": language, "parser": parser, "files": files}
            for language, parser, files, *_ in groups
            if language and parser not in records.SKIPPED
        ],
        "skipped": dict(+skipped),
        "seconds": round(time.monotonic() - started, 2),
    }
