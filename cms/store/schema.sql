-- Times are microseconds since 1970, UTC. `n` is a row number that means nothing outside this
-- file; `id` survives a rebuild. All text is redacted before it gets here.
-- What is learned from the ledger is in beliefs.sql.
-- A column of type ANY holds a short text as it is and a long one as zlib: see packing.py.

CREATE TABLE meta (
    -- Each stage's cursor, and the version of the code that derived its tables.
    key TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO meta VALUES ('indexed_calls', 0), ('indexed_observations', 0);

-- PROJECTS

CREATE TABLE projects (
    -- A repository with its clones, worktrees and subfolders, or else a plain folder.
    n INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL  -- the folder by which people know it
) STRICT;

CREATE TABLE project_aliases (
    -- 'checkout', 'remote' and 'commit' were seen on disk and are remembered for good.
    -- 'tree' (a folder with all under it) and 'folder' are inferred from the ledger.
    value TEXT NOT NULL,
    kind TEXT NOT NULL,
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    PRIMARY KEY (value, kind)
) STRICT, WITHOUT ROWID;

-- THE LEDGER: what happened. It outlives the transcripts, so nothing here can be rebuilt.

CREATE TABLE sessions (
    n INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    client TEXT NOT NULL,
    entrypoint TEXT NOT NULL,        -- how the client was started; scripts show as 'sdk-...'
    opened_at INTEGER NOT NULL,      -- a fork opens later than the records that it copies
    revision INTEGER NOT NULL,       -- rises past all others on every change; stages follow it
    -- The rest is derived from the session's rows.
    project INTEGER REFERENCES projects,
    branch TEXT NOT NULL DEFAULT '', -- where it ended
    started_at INTEGER,              -- NULL while it has no row of its own
    ended_at INTEGER,
    title TEXT NOT NULL DEFAULT '',  -- the client's or the user's
    asked TEXT NOT NULL DEFAULT '',
    changed TEXT NOT NULL DEFAULT '', -- edited files, one a line, most edited first
    ending TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX sessions_by_revision ON sessions (revision);
CREATE INDEX sessions_by_project ON sessions (project, ended_at);

CREATE TABLE origins (
    -- Where rows come from. Moving rows to another project changes this table alone.
    n INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions,
    agent TEXT NOT NULL,             -- a subagent's id; '' for the main conversation
    cwd TEXT NOT NULL,
    branch TEXT NOT NULL,
    first_at INTEGER NOT NULL,       -- these two count copied records too
    last_at INTEGER NOT NULL,
    project INTEGER REFERENCES projects,
    root TEXT,                       -- paths are shown relative to it; NULL until a project is sought
    UNIQUE (session, agent, cwd, branch)
) STRICT;

CREATE TABLE commands (
    -- A distinct shell command line.
    key INTEGER PRIMARY KEY,         -- a hash of the text
    text TEXT NOT NULL
) STRICT;

CREATE TABLE calls (
    -- A tool call with its result. One that has a command is a run.
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    origin INTEGER NOT NULL REFERENCES origins,
    at INTEGER NOT NULL,             -- rows of one millisecond are numbered in its microseconds
    call_id TEXT NOT NULL,           -- the transcript's own
    tool TEXT NOT NULL,
    action TEXT NOT NULL,            -- run, read, search, edit, delegate or other
    command INTEGER REFERENCES commands,
    target TEXT NOT NULL,            -- a path (relative to cwd if under it), URL or name
    detail TEXT NOT NULL,            -- a run's description, a search's pattern, an edit's excerpt
    status TEXT NOT NULL,            -- what the client reported: see cms/sync/events.py
    exit_code INTEGER,
    task TEXT,                       -- the background task or subagent that it started
    output ANY NOT NULL,             -- an excerpt of a run's output, or another call's error
    outcome TEXT NOT NULL,           -- these two are derived from command, status and output
    step_outcomes TEXT NOT NULL      -- of each invocation in the command, joined by spaces
) STRICT;
CREATE INDEX calls_by_origin ON calls (origin);
CREATE INDEX runs_by_command ON calls (command) WHERE command IS NOT NULL;
CREATE INDEX calls_by_task ON calls (task) WHERE task IS NOT NULL;

CREATE VIEW runs AS
SELECT calls.n, calls.id, call_id, command AS key, commands.text AS command, detail AS description,
       at, status, exit_code, output, outcome, step_outcomes,
       origin, session, agent, cwd, root, branch, project
FROM calls JOIN commands ON commands.key = calls.command JOIN origins ON origins.n = calls.origin
WHERE calls.command IS NOT NULL;

CREATE VIEW command_usage AS
SELECT project, key, command, count(*) AS frequency, max(at) AS last_used_at
FROM runs GROUP BY key, project;

CREATE TABLE observations (
    -- Something that the user or the agent said, or an event in the conversation.
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    origin INTEGER NOT NULL REFERENCES origins,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,              -- see cms/sync/events.py
    text ANY NOT NULL                -- '' for an event
) STRICT;
CREATE INDEX observations_by_origin ON observations (origin);

CREATE TABLE copies (
    -- Every origin of a call or observation that came from several, as it does after a fork.
    id TEXT NOT NULL,
    origin INTEGER NOT NULL REFERENCES origins,
    PRIMARY KEY (id, origin)
) STRICT, WITHOUT ROWID;
CREATE INDEX copies_by_origin ON copies (origin);

CREATE TABLE early_results (
    -- A result whose call has not been read yet.
    call_id TEXT NOT NULL,           -- '' for the end of a background task
    task TEXT NOT NULL,
    at INTEGER NOT NULL,
    status TEXT NOT NULL,
    exit_code INTEGER,
    output TEXT NOT NULL,
    PRIMARY KEY (call_id, task, at)
) STRICT, WITHOUT ROWID;

CREATE TABLE titles (
    -- A title names a session or one of its messages, often from another file.
    anchor INTEGER NOT NULL,
    rank INTEGER NOT NULL,           -- the highest wins
    text TEXT NOT NULL,
    PRIMARY KEY (anchor, rank)
) STRICT, WITHOUT ROWID;

CREATE TABLE anchors (
    -- A hash of each id that a title can name.
    anchor INTEGER NOT NULL,
    session INTEGER NOT NULL,
    second INTEGER NOT NULL,         -- seconds since 1970: a later message's title is newer
    PRIMARY KEY (anchor, session)
) STRICT, WITHOUT ROWID;

CREATE TABLE indexed_files (
    -- How far each transcript has been read. Committed with the rows that it covers.
    path TEXT PRIMARY KEY,
    offset INTEGER NOT NULL,         -- bytes
    fingerprint INTEGER NOT NULL,    -- of the first and last bytes read, to notice a rewrite
    stamp TEXT NOT NULL,             -- size and times when it was read to its end, else ''
    skipped_lines INTEGER NOT NULL,
    state BLOB NOT NULL              -- JSON: what its reader must know to go on
) STRICT;

-- THE SEARCH INDEX: rebuilt by `cms sync --force`.

CREATE TABLE passages (
    -- A searchable text. A change gives it a new number, and words under a number that is
    -- no longer here match nothing, so the index never has to repeat an old text to delete it.
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    ref INTEGER NOT NULL,            -- its row in the table that `kind` implies
    kind INTEGER NOT NULL,           -- see cms/search/kinds.py
    origin INTEGER NOT NULL,         -- for an instinct, minus its project
    length INTEGER NOT NULL,         -- in words
    UNIQUE (ref, kind)
) STRICT;

CREATE TABLE passage_totals (
    -- Sums over passages, so that ranking knows the size of any selection without a scan.
    origin INTEGER NOT NULL,
    kind INTEGER NOT NULL,
    passages INTEGER NOT NULL,
    words INTEGER NOT NULL,
    PRIMARY KEY (origin, kind)
) STRICT, WITHOUT ROWID;

CREATE VIRTUAL TABLE passage_words USING fts5 (
    -- The words come ready-made from cms/text/words.py.
    words, content = '', columnsize = 0, tokenize = "ascii tokenchars '+#'"
);
INSERT INTO passage_words (passage_words, rank) VALUES ('automerge', 8);
INSERT INTO passage_words (passage_words, rank) VALUES ('hashsize', 16777216);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (passage_words, row);
CREATE VIRTUAL TABLE occurrences USING fts5vocab (passage_words, instance);

CREATE TABLE unindexed (
    -- Rows whose passages are out of date. The triggers below fill it; indexing empties it.
    -- New ledger rows are found by their number instead, as a trigger slows every insert.
    source TEXT NOT NULL,
    ref INTEGER NOT NULL,
    PRIMARY KEY (source, ref)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER call_changed AFTER UPDATE ON calls WHEN new.action IN ('run', 'edit')
BEGIN INSERT INTO unindexed VALUES ('calls', new.n) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER observation_changed AFTER UPDATE ON observations
BEGIN INSERT INTO unindexed VALUES ('observations', new.n) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER title_changed AFTER UPDATE OF title ON sessions WHEN new.title != old.title
BEGIN INSERT INTO unindexed VALUES ('sessions', new.n) ON CONFLICT DO NOTHING; END;
