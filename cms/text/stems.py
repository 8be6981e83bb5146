"""Word stems, from the Porter stemmer inside SQLite."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection
else:  # see cms/store/readonly.py
    from _sqlite3 import Connection

_CACHE_SIZE = 100_000
_known: dict[str, str] = {}


def stems(words: "list[str] | set[str]") -> dict[str, str]:
    """Each of these words (as cms/text/words.py makes them) with its stem."""
    found = {word: _known.get(word, "") for word in words}
    if new := [word for word, stem in found.items() if not stem]:
        db = Connection(":memory:")
        try:
            db.execute(
                """CREATE VIRTUAL TABLE t USING fts5
                   (w, content='', columnsize=0, tokenize="porter ascii tokenchars '+#'")"""
            )
            db.execute("CREATE VIRTUAL TABLE v USING fts5vocab (t, instance)")
            db.execute("INSERT INTO t (rowid, w) VALUES (1, ?)", (" ".join(new),))
            for offset, stem in db.execute("SELECT offset, CAST(term AS BLOB) FROM v"):
                found[new[offset]] = stem.decode() if stem.isascii() else new[offset]
        finally:
            db.close()
        if len(_known) < _CACHE_SIZE:
            _known.update(found)
    return found
