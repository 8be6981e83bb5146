-- Format 2: what is learned from the ledger, and what people and the hook did with it.

-- Format 1 had simpler tables of these names. The next sync mines their content anew.
DROP TABLE IF EXISTS cues;
DROP TABLE IF EXISTS hints;
DROP TABLE IF EXISTS pattern_evidence;
CREATE TABLE IF NOT EXISTS instincts (n INTEGER PRIMARY KEY);
INSERT OR IGNORE INTO unindexed SELECT 'instincts', n FROM instincts;
DROP TABLE instincts;

-- INPUTS TO MINING, beside the ledger. These cannot be rebuilt either.

CREATE TABLE commits (
    -- From a project's git log. Messages and authors are not kept.
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    hash TEXT NOT NULL,
    at INTEGER NOT NULL,
    files TEXT NOT NULL,             -- one a line
    reverted INTEGER NOT NULL,
    PRIMARY KEY (project, hash)
) STRICT, WITHOUT ROWID;
CREATE INDEX commits_by_time ON commits (project, at);

CREATE TABLE decisions (
    -- A person's word on an instinct. It also holds for one that this one is merged into.
    instinct TEXT PRIMARY KEY,       -- its id, an alias or its anchor
    verdict TEXT NOT NULL,           -- 'confirmed' or 'rejected'
    at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE weakenings (
    -- What upkeep did to an instinct. It holds until there is newer evidence in its favour.
    instinct TEXT PRIMARY KEY,
    held_at INTEGER NOT NULL,        -- the time of its newest evidence then
    periods INTEGER NOT NULL,        -- for how many it had gone unused
    pruned INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE offers (
    -- A line that the hook injected. The next syncs see what came of it.
    session TEXT NOT NULL,           -- its id, as the transcript may not have been read yet
    at INTEGER NOT NULL,
    key TEXT NOT NULL,               -- the hint's
    event TEXT NOT NULL,
    project INTEGER NOT NULL,
    domain TEXT NOT NULL,
    chars INTEGER NOT NULL,
    command TEXT NOT NULL,           -- running this, or opening one of these, applies it
    files TEXT NOT NULL,             -- as JSON
    result TEXT NOT NULL,            -- see cms/context/uptake.py
    PRIMARY KEY (session, at, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX offers_by_key ON offers (key, at);

-- BELIEFS: rebuilt by `cms sync --force`. See cms/patterns/miner.py.

CREATE TABLE sightings (
    -- What one miner saw of one family in one session.
    family INTEGER NOT NULL,         -- a hash of the miner, the project's id and the family's name
    session INTEGER NOT NULL REFERENCES sessions,
    miner TEXT NOT NULL,
    seen ANY NOT NULL,               -- a JSON list, packed
    UNIQUE (family, session)
) STRICT;
CREATE INDEX sightings_by_session ON sightings (session);

CREATE TABLE unobserved (
    -- Sessions whose sightings are out of date.
    session INTEGER PRIMARY KEY
) STRICT;

CREATE TABLE unconcluded (
    -- Families whose instincts and hints are out of date.
    family INTEGER PRIMARY KEY
) STRICT;

CREATE TABLE instincts (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,         -- from its kind, project and subject
    family INTEGER NOT NULL,
    project INTEGER NOT NULL,        -- 0 for the user's own, which hold in every project
    kind TEXT NOT NULL,              -- these three: see cms/beliefs/lifecycle.py
    domain TEXT NOT NULL,
    status TEXT NOT NULL,
    text TEXT NOT NULL,
    reason TEXT NOT NULL,            -- for its status, where the evidence alone does not give it
    confidence REAL NOT NULL,
    sessions INTEGER NOT NULL,       -- in how many it held
    at INTEGER NOT NULL,             -- when it last did
    decision TEXT,                   -- the verdict in `decisions` that applies
    superseded_by TEXT,
    anchor TEXT NOT NULL             -- an id from its first evidence, which no project is part of
) STRICT;
CREATE INDEX instincts_by_family ON instincts (family);

CREATE VIEW quarantined_patterns AS SELECT * FROM instincts WHERE status = 'quarantined';

CREATE TABLE instinct_aliases (
    -- The id of a near-duplicate, which now opens the instinct that took it in.
    alias TEXT PRIMARY KEY,
    instinct TEXT NOT NULL REFERENCES instincts (id) ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX aliases_by_instinct ON instinct_aliases (instinct);

CREATE TABLE pattern_evidence (
    -- One session's vote on an instinct, however often the session showed it.
    pattern TEXT NOT NULL REFERENCES instincts (id) ON DELETE CASCADE,
    session INTEGER NOT NULL,
    signal TEXT NOT NULL,            -- test_pass, build_ok, user_commit, failed_again, ...
    passes INTEGER NOT NULL,         -- how often it showed for and against
    failures INTEGER NOT NULL,
    at INTEGER NOT NULL,
    source TEXT NOT NULL,            -- the id of the call or observation behind the vote
    PRIMARY KEY (pattern, session)
) STRICT, WITHOUT ROWID;
CREATE INDEX evidence_by_session ON pattern_evidence (session);

CREATE TRIGGER instinct_added AFTER INSERT ON instincts
BEGIN INSERT INTO unindexed VALUES ('instincts', new.n) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER instinct_changed AFTER UPDATE OF text, domain, project ON instincts
WHEN (new.text, new.domain, new.project) != (old.text, old.domain, old.project)
BEGIN INSERT INTO unindexed VALUES ('instincts', new.n) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER instinct_removed AFTER DELETE ON instincts
BEGIN INSERT INTO unindexed VALUES ('instincts', old.n) ON CONFLICT DO NOTHING; END;

-- THE HOOK'S LOOKUPS: precomputed, so that its work does not grow with the history.

CREATE TABLE hints (
    -- Something that the hook may offer. Offer in cms/patterns/miner.py explains the texts.
    n INTEGER PRIMARY KEY,
    family INTEGER NOT NULL,
    digest INTEGER NOT NULL,         -- of this row and its cues, to skip what has not changed
    key TEXT NOT NULL UNIQUE,        -- its belief's id
    project INTEGER NOT NULL,
    kind TEXT NOT NULL,
    type TEXT NOT NULL,              -- 'instinct', 'command' or 'observation'
    id TEXT NOT NULL,                -- what `cms show` opens
    domain TEXT NOT NULL,
    text TEXT NOT NULL,
    line TEXT NOT NULL,
    command TEXT NOT NULL,
    folder TEXT NOT NULL,
    purpose TEXT NOT NULL,
    program TEXT NOT NULL,
    avoid TEXT NOT NULL,
    doing TEXT NOT NULL,             -- as stems
    files TEXT NOT NULL,             -- one a line, each after its weight and a space
    active INTEGER NOT NULL,
    passed INTEGER NOT NULL,         -- false if it only ran, with no end to judge
    confidence REAL NOT NULL,
    sessions INTEGER NOT NULL,
    at INTEGER NOT NULL
) STRICT;
CREATE INDEX hints_by_family ON hints (family);

CREATE TABLE cues (
    -- A word's stem, or an event (cms/text/triggers.py), that brings a hint to mind.
    project INTEGER NOT NULL,
    stem TEXT NOT NULL,
    weight INTEGER NOT NULL,         -- 1 to 100
    hint INTEGER NOT NULL REFERENCES hints ON DELETE CASCADE,
    PRIMARY KEY (project, stem, weight, hint)
) STRICT, WITHOUT ROWID;
CREATE INDEX cues_by_hint ON cues (hint);

CREATE TABLE situations (
    -- Where a session stood at the last sync.
    session TEXT NOT NULL,
    project INTEGER NOT NULL,
    opened TEXT NOT NULL,            -- the files that it read or changed, one a line, latest first
    request TEXT NOT NULL,           -- the start of its latest request
    proposal TEXT NOT NULL,          -- the question that ended its last reply, if one did
    PRIMARY KEY (session, project)
) STRICT;

CREATE TABLE neglected (
    -- A hint that sessions have been offered, and have not used, since it was last used.
    key TEXT PRIMARY KEY,
    sessions INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
