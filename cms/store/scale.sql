-- Format 9: what keeps the cost of a search and of a sync from growing with the history.

CREATE TABLE passage_blocks (
    -- A copy of 2,048 passages, a column to a blob, which a search reads at once instead of
    -- looking up a row for each occurrence of a word. See cms/search/columns.py.
    -- A block that is missing is read from `passages`, until a sync stores it.
    block INTEGER PRIMARY KEY,       -- of the passages with this n >> 11
    keys BLOB NOT NULL,
    shapes BLOB NOT NULL,
    origins BLOB NOT NULL
) STRICT;

CREATE TRIGGER passage_removed AFTER DELETE ON passages
BEGIN DELETE FROM passage_blocks WHERE block = old.n >> 11; END;

CREATE INDEX passage_totals_by_kind ON passage_totals (kind, passages, words);

-- A title can name any session, so all of them get theirs anew: see cms/sync/sessions.py.
CREATE TRIGGER title_added AFTER INSERT ON titles
BEGIN DELETE FROM meta WHERE key = 'titles'; END;
CREATE TRIGGER title_removed AFTER DELETE ON titles
BEGIN DELETE FROM meta WHERE key = 'titles'; END;

-- For the latest runs, and for the counts of `cms status`, which would else read every text.
CREATE INDEX runs_by_time ON calls (at, origin, command, outcome) WHERE command IS NOT NULL;
CREATE INDEX events_by_origin ON observations (origin)
WHERE kind IN ('interruption', 'compaction', 'injection');
