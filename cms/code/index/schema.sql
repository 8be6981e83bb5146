-- The index of one working tree. A hash is a CRC-32, and a list of them is four bytes each.

CREATE TABLE about (
    -- 'root', and once it is whole 'head': the commit that the tree was last seen at, or ''.
    -- 'totals' saves `cms index` the sums over `files` for as long as they hold.
    key TEXT PRIMARY KEY,
    value ANY NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE files (
    n INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,       -- from the root
    name TEXT NOT NULL,              -- its last part
    stamp INTEGER NOT NULL,          -- of its size and times; 0 if it was too new to trust them
    digest INTEGER NOT NULL,         -- of its content
    since INTEGER NOT NULL,          -- when it appeared; 0 if it was there at the first index
    language TEXT NOT NULL,
    parser TEXT NOT NULL,            -- 'tree-sitter', 'regex' or 'none', or why it was skipped
    damaged INTEGER NOT NULL,        -- it has syntax errors
    definitions INTEGER NOT NULL,    -- how many of each it has
    imports INTEGER NOT NULL,
    exports INTEGER NOT NULL,
    env_reads INTEGER NOT NULL,
    flag_reads INTEGER NOT NULL,
    runnables INTEGER NOT NULL,
    mentions INTEGER NOT NULL
) STRICT;
CREATE INDEX files_by_name ON files (name);

CREATE TABLE contents (
    -- The bulky part of a file's row, apart so that a scan of `files` is quick.
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    words BLOB NOT NULL,             -- hashes of its words: its references, and no secret's text
    sketch BLOB NOT NULL,            -- the smallest hashes of its lines, to know it by after a move
    facts TEXT NOT NULL              -- see records.py
) STRICT;

CREATE TABLE names (
    -- A file has a fact of this name.
    name TEXT NOT NULL,
    file INTEGER NOT NULL,
    PRIMARY KEY (name, file)
) STRICT, WITHOUT ROWID;

CREATE TABLE departed (
    -- A file that was here, and may turn up under another name.
    path TEXT PRIMARY KEY,
    digest INTEGER NOT NULL,
    sketch BLOB NOT NULL,
    at INTEGER NOT NULL
) STRICT;

CREATE TABLE unreported (
    -- A path that has changed, and whose lifeline does not say so yet.
    path TEXT PRIMARY KEY,
    existed INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
