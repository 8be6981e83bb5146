"""Documents and chunks as people and programs see them."""

import sqlite3

from cms import clock
from cms.search.hits import citation
from cms.service.documents.survey import file_at, tree_of
from cms.service.listing import timed
from cms.service.memory.access import home_of
from cms.service.scope import Json, row_limit
from cms.store import database
from cms.store.identity import project_folder

_DOCUMENTS = """
    SELECT listed.id, listed.path, title, projects.path AS project,
           nullif(memory, '') AS memory, at,
           (SELECT count(*) FROM chunks WHERE document = listed.n) AS chunks
    FROM documents AS listed LEFT JOIN projects ON projects.n = project"""


def learned(*, scope: str | None = None, project: str | None = None, limit: int = 20) -> Json:
    """A project's, then the user's own. `limit` is for each list."""
    with database.opened() as db:
        number = 0 if scope == "user" else home_of(db, project).project
        chosen = {"project": number, "own": scope != "project", "limit": row_limit(limit)}

        here = "WHERE iif(listed.project, listed.project = :project, :own)"
        first = f"{here} ORDER BY listed.project DESC, listed.path LIMIT :limit"
        paths = [
            {"path": row["path"], "project": folder_of(db, row["project"])}
            | {"left_out": bool(row["left_out"]), "time": clock.iso(row["at"])}
            for row in db.execute(f"SELECT * FROM learned_paths AS listed {first}", chosen)
        ]
        skipped = db.execute(f"SELECT path, cause FROM skipped_documents AS listed {first}", chosen)
        (total,) = db.execute(f"SELECT count(*) FROM documents AS listed {here}", chosen).fetchone()
        return {
            "total": total,
            "paths": paths,
            "documents": [timed(row) for row in db.execute(f"{_DOCUMENTS} {first}", chosen)],
            "skipped": [dict(row) for row in skipped],
        }


def folder_of(db: sqlite3.Connection, project: int) -> str | None:
    return project_folder(db, project) if project else None


def with_documents(db: sqlite3.Connection, project: int, states: dict[str, str]) -> list[Json]:
    query = f"{_DOCUMENTS} WHERE (listed.project, listed.path) = (?, ?)"
    rows = {path: db.execute(query, (project, path)).fetchone() for path in states}
    return [
        (timed(row) if row else {"id": None, "path": path, "chunks": 0}) | {"state": states[path]}
        for path, row in rows.items()
    ]


def show_document(db: sqlite3.Connection, n: int, count: int) -> Json:
    """`text` is its title, and `contents` has its first chunks."""
    found = _document(db, n)
    contents = _chunks(db, found, "document = ? ORDER BY position LIMIT ?", n, row_limit(count))
    return found | {"kind": "document", "text": found["title"], "contents": contents}


def show_chunk(db: sqlite3.Connection, n: int, count: int) -> Json:
    """With `count` chunks on each side."""
    place = db.execute("SELECT document, position FROM chunks WHERE n = ?", (n,)).fetchone()
    document, beside = _document(db, place["document"]), (*place, row_limit(count))
    side = "document = ? AND position {} ? ORDER BY position {} LIMIT ?"
    return (
        document
        | {"kind": "chunk", "document": document["id"]}
        | _chunks(db, document, "n = ?", n)[0]
        | {"before": _chunks(db, document, side.format("<", "DESC"), *beside)[::-1]}
        | {"after": _chunks(db, document, side.format(">", "ASC"), *beside)}
    )


def _document(db: sqlite3.Connection, n: int) -> Json:
    found = timed(db.execute(f"{_DOCUMENTS} WHERE listed.n = ?", (n,)).fetchone())
    (project,) = db.execute("SELECT project FROM documents WHERE n = ?", (n,)).fetchone()
    file = file_at(found["path"], tree_of(db, project))
    return {"type": "document"} | found | {"file": file or None}


def _chunks(db: sqlite3.Connection, document: Json, condition: str, *values: int) -> list[Json]:
    rows = db.execute(f"SELECT id, heading, page, line, text FROM chunks WHERE {condition}", values)
    return [
        {"id": id, "heading": heading or None, "page": page or None, "line": line or None}
        | {"source": citation(document["path"], heading, page, line), "text": text}
        for id, heading, page, line, text in rows
    ]
