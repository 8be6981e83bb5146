-- Format 4: what people and agents state.

CREATE TABLE memories (
    -- Memory in cms/memory/records.py explains the columns. They cannot be rebuilt.
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    project INTEGER NOT NULL,        -- 0 for the user's own, which hold in every project
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    branch TEXT NOT NULL,
    role TEXT NOT NULL,
    path TEXT NOT NULL,
    line INTEGER NOT NULL,
    line_mark INTEGER NOT NULL,
    tags TEXT NOT NULL,              -- JSON, as are evidence, task, log and history
    salience INTEGER NOT NULL,
    severity TEXT NOT NULL,
    confidence REAL NOT NULL,
    evidence TEXT NOT NULL,
    expires_at INTEGER NOT NULL,     -- 0 for never
    stated_by TEXT NOT NULL,
    author TEXT NOT NULL,
    decision TEXT NOT NULL,
    source TEXT NOT NULL,
    parent TEXT NOT NULL,
    replaces TEXT NOT NULL,
    superseded_by TEXT NOT NULL,
    slot TEXT NOT NULL,
    attached TEXT NOT NULL,
    task TEXT NOT NULL,
    log TEXT NOT NULL,
    history TEXT NOT NULL,
    revision INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    at INTEGER NOT NULL,
    -- These two are derived from the rest.
    claims TEXT NOT NULL,
    fingerprint INTEGER NOT NULL     -- the same for texts that differ only in how they are typed
) STRICT;
CREATE INDEX memories_by_kind ON memories (project, kind, status, at);
CREATE INDEX memories_by_fingerprint ON memories (fingerprint);
CREATE INDEX memories_by_expiry ON memories (expires_at) WHERE expires_at != 0;
CREATE INDEX memories_by_parent ON memories (parent) WHERE parent != '';

CREATE TABLE unpublished (
    -- Memories whose hints are out of date. A hint names its memory's attachments.
    id TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;

CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN
    INSERT INTO unindexed VALUES ('memories', new.n) ON CONFLICT DO NOTHING;
    INSERT INTO unpublished VALUES (new.id), (new.parent) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER memory_changed AFTER UPDATE ON memories BEGIN
    INSERT INTO unindexed VALUES ('memories', new.n) ON CONFLICT DO NOTHING;
    INSERT INTO unpublished VALUES (new.id), (new.parent) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER memory_removed AFTER DELETE ON memories BEGIN
    INSERT INTO unindexed VALUES ('memories', old.n) ON CONFLICT DO NOTHING;
    INSERT INTO unpublished VALUES (old.id), (old.parent) ON CONFLICT DO NOTHING;
END;

CREATE TABLE generated_files (
    -- What cms has written outside its own folder, so that `cms forget` can reach it.
    path TEXT PRIMARY KEY,
    kind TEXT NOT NULL               -- see cms/store/generated.py
) STRICT, WITHOUT ROWID;

-- To whom, until when and where a memory's hint applies. See cms/context/hints.py.
ALTER TABLE hints ADD COLUMN branch TEXT NOT NULL DEFAULT '';
ALTER TABLE hints ADD COLUMN role TEXT NOT NULL DEFAULT '';
ALTER TABLE hints ADD COLUMN expires_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE hints ADD COLUMN anchor TEXT NOT NULL DEFAULT '';
ALTER TABLE hints ADD COLUMN salience INTEGER NOT NULL DEFAULT 0;
