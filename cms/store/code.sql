-- Format 3: what is kept about the code. Each tree's index is a file of its own: cms/code/index/.

CREATE TABLE file_events (
    -- What happened to a file. The events of one id are its lifeline. They cannot be rebuilt.
    lifeline TEXT NOT NULL,          -- from the project and the file's first known path
    at INTEGER NOT NULL,
    event TEXT NOT NULL,             -- see cms.code.history.lifelines.py
    project INTEGER NOT NULL REFERENCES projects,
    path TEXT NOT NULL,              -- from the root
    former TEXT NOT NULL,            -- where it moved from, or ''
    reason TEXT NOT NULL,            -- a lease's, or a commit's subject; '' if it was only seen
    commit_hash TEXT NOT NULL,
    lease TEXT NOT NULL,
    PRIMARY KEY (lifeline, at, event, path)
) STRICT, WITHOUT ROWID;
CREATE INDEX events_by_path ON file_events (project, path, at);
CREATE INDEX events_by_former ON file_events (project, former, at);

-- What each says about the code, one a line: see cms/code/claims/claim.py. No verdict is stored,
-- as it differs from one worktree to the next, and from one moment to the next.
ALTER TABLE instincts ADD COLUMN claims TEXT NOT NULL DEFAULT '';
ALTER TABLE hints ADD COLUMN claims TEXT NOT NULL DEFAULT '';
