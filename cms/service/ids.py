"""From an id as a person types it to the row that it names."""

import sqlite3

from cms.errors import CmsError, NotFound
from cms.store.ids import stable_id
from cms.text.strings import valid_unicode

MIN_PREFIX = 4
# Where ids are found, and the table that each leads to.
_TABLES = "calls observations instincts memories sessions documents chunks".split()
_SOURCES = {table: table for table in _TABLES}
_ALIASES = "(SELECT n, alias AS id FROM instinct_aliases JOIN instincts ON instincts.id = instinct)"
_SOURCES[_ALIASES] = "instincts"


def resolve(db: sqlite3.Connection, id: str) -> tuple[str, int]:
    """The table and the row of what an id names, or its start."""
    id = valid_unicode(id).strip().strip("[]")
    # A call can also be named by the transcript's own id.
    exact = "id IN (:id, :hashed)"
    begun = f"id > :id AND id < :id || char(1114111) AND length(:id) >= {MIN_PREFIX}"
    for condition in (exact, begun):
        rows = {
            (table, row["n"]): row["id"]
            for source, table in _SOURCES.items()
            for row in db.execute(
                f"SELECT n, id FROM {source} WHERE {condition} LIMIT 4",
                {"id": id, "hashed": stable_id(id)},
            )
        }
        found = [(*place, whole) for place, whole in rows.items()]
        if len(found) > 1:
            raise CmsError(f"Several ids begin with {id}: {', '.join(f[2] for f in found)}.")
        if found:
            return found[0][:2]
    raise NotFound(f"Nothing has the id {id!r}. `cms search` and `cms history` give ids.")
