"""Follow a file across its names. The hook calls this, so it only looks up."""

from cms.store.readonly import Connection

CREATED = "created"
EDITED = "edited"
MOVED = "moved"
DELETED = "deleted"
# A lease adds "leased", "approved" if a person lets it through, and "released" or "abandoned".

MAX_NAMES = 20  # of one file, and of the files that left one folder


class Lifelines:
    def __init__(self, db: Connection, project: int) -> None:
        self.db = db
        self.project = project

    def last_word_on(self, path: str) -> tuple[str, str]:
        """The lifeline that had this name last, and whether it has since left it: MOVED, DELETED
        or ''. Both are '' for a file to which nothing has happened."""
        newest = "SELECT * FROM (SELECT at, lifeline, {} FROM file_events WHERE project = ?1 AND {}"
        newest += " = ?2 ORDER BY at DESC LIMIT 1)"
        row = self.db.execute(
            f"""{newest.format(f"iif(event = '{DELETED}', event, '')", "path")} UNION ALL
                {newest.format("event", "former")} ORDER BY 1 DESC, 3""",
            (self.project, path),
        ).fetchone()
        return (row[1], row[2]) if row else ("", "")

    def names(self, path: str) -> list[str]:
        """The other names of the file that had this one last, the latest first."""
        if not (lifeline := self.last_word_on(path)[0]):
            return []
        moves = self.db.execute(
            f"""SELECT path, former FROM file_events WHERE lifeline = ? AND event = '{MOVED}'
                ORDER BY at DESC LIMIT {MAX_NAMES}""",
            (lifeline,),
        )
        found = dict.fromkeys(name for move in moves.fetchall() for name in move)
        # A name that another file has taken since is no longer this one's.
        return [name for name in found if name != path and self.last_word_on(name)[0] == lifeline]

    def formerly_under(self, folder: str) -> list[str]:
        """Some files that were moved or deleted from a folder."""
        return self._gone("{0} > ?2 || '/' AND {0} < ?2 || '0'", folder)

    def formerly_ending(self, ending: str) -> list[str]:
        return self._gone("substr('/' || {0}, -length(?2) - 1) = '/' || ?2", ending)

    def _gone(self, condition: str, value: str) -> list[str]:
        rows = self.db.execute(
            f"""SELECT former FROM file_events WHERE project = ?1 AND {condition.format("former")}
                UNION SELECT path FROM file_events WHERE project = ?1 AND event = '{DELETED}'
                AND {condition.format("path")} LIMIT {MAX_NAMES}""",
            (self.project, value),
        )
        return [row[0] for row in rows]
