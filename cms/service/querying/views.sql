-- The views that `cms query` answers from. They are a public interface: add views and columns
-- freely, but rename or remove none, and keep each meaning when the tables under it change.
--
-- They are made anew for each query, so a change here needs no migration. Each hides the table of
-- its name, which is why every table is written `main.table`. The comments in a list of columns
-- are the reference: catalog.py reads them, and a test holds docs/reference/sql.md to them.
--
-- `selected()` is the row number of the project in scope, or NULL for the whole store. Project 0
-- stands for the user's own rows, which are always in scope. See connection.py for the functions.

CREATE TEMP VIEW projects (
    -- A repository with its clones and worktrees, or else a plain folder.
    id,           -- Its id.
    name,         -- The last part of its path.
    path          -- Its folder. The `project` of every other view is this.
) AS SELECT id, basename(path), path
FROM main.projects WHERE selected() IS NULL OR n = selected();

CREATE TEMP VIEW sessions (
    -- A conversation, with its subagents.
    id,           -- The client's id for it.
    project,      -- Where it began.
    client,       -- The agent's program, such as `claude`.
    branch,       -- Where it ended.
    title,        -- The client's or the user's.
    asked,        -- The start of its first request.
    ending,       -- The start of its last reply.
    started,      -- The time of its first entry.
    ended,        -- The time of its last entry.
    seconds       -- From the one to the other, pauses included.
) AS SELECT s.id, p.path, client, nullif(branch, ''), nullif(title, ''), nullif(asked, ''),
    nullif(ending, ''), iso(started_at), iso(ended_at), (ended_at - started_at) / 1000000
FROM main.sessions s LEFT JOIN main.projects p ON p.n = s.project
WHERE ended_at IS NOT NULL AND (selected() IS NULL OR s.project = selected());

CREATE TEMP VIEW runs (
    -- A shell call.
    id,           -- Its id, which it has in `calls` too.
    session,      -- Its session's id.
    project,      -- Its project's folder.
    time,         -- When it began.
    command,      -- The whole command line.
    description,  -- What the agent said that it was for.
    outcome,      -- `passed`, `failed`, `not_run` or `unknown`, judged by its output too.
    exit_code,    -- As the client reported it.
    output,       -- An excerpt.
    cwd,          -- The folder that it ran in.
    branch,       -- The branch that it ran on.
    agent,        -- A subagent's id; NULL in the main conversation.
    call_id       -- The transcript's own id for it.
) AS SELECT c.id, s.id, p.path, iso(at), t.text, nullif(detail, ''), outcome, exit_code,
    nullif(unpacked(output), ''), cwd, nullif(o.branch, ''), nullif(agent, ''), call_id
FROM main.calls c JOIN main.commands t ON t.key = c.command JOIN main.origins o ON o.n = origin
JOIN main.sessions s ON s.n = o.session LEFT JOIN main.projects p ON p.n = o.project
WHERE selected() IS NULL OR o.project = selected();

CREATE TEMP VIEW commands (
    -- A distinct command line, with its runs in the scope.
    command,      -- The whole command line.
    runs,         -- How often it was called.
    passes,       -- How often it passed.
    failures,     -- How often it failed.
    sessions,     -- In how many it was called.
    first_used,   -- The time of its first run.
    last_used     -- The time of its last run.
) AS SELECT t.text, count(*), sum(outcome = 'passed'), sum(outcome = 'failed'),
    count(DISTINCT session), iso(min(at)), iso(max(at))
FROM main.calls c JOIN main.commands t ON t.key = c.command JOIN main.origins o ON o.n = origin
WHERE selected() IS NULL OR o.project = selected() GROUP BY t.key;

CREATE TEMP VIEW calls (
    -- A call of any tool, runs and edits among them.
    id,           -- Its id.
    session,      -- Its session's id.
    project,      -- Its project's folder.
    time,         -- When it began.
    tool,         -- The client's name for it, such as `Read`.
    action,       -- `run`, `read`, `search`, `edit`, `delegate` or `other`.
    target,       -- A run's command, or else the path, URL or name that it was given.
    detail,       -- A run's description, a search's pattern, or an excerpt of an edit.
    status,       -- What the client reported, such as `ok`, `error`, `timeout` or `denied`.
    outcome,      -- `passed`, `failed`, `not_run` or `unknown`.
    output,       -- An excerpt of a run's output, or another call's error.
    cwd,          -- The session's folder then.
    branch,       -- The session's branch then.
    agent,        -- A subagent's id; NULL in the main conversation.
    call_id       -- The transcript's own id for it.
) AS SELECT c.id, s.id, p.path, iso(at), tool, action,
    CASE WHEN t.text IS NOT NULL THEN t.text WHEN target = '' THEN NULL
         WHEN action IN ('read', 'search', 'edit') AND target NOT LIKE '%://%'
         THEN project_path(target, cwd, root) ELSE target END,
    nullif(detail, ''), status, outcome, nullif(unpacked(output), ''), cwd, nullif(o.branch, ''),
    nullif(agent, ''), call_id
FROM main.calls c JOIN main.origins o ON o.n = origin JOIN main.sessions s ON s.n = o.session
LEFT JOIN main.commands t ON t.key = c.command LEFT JOIN main.projects p ON p.n = o.project
WHERE selected() IS NULL OR o.project = selected();

CREATE TEMP VIEW edits (
    -- A change that a tool made to a file. One that failed or was denied is only in `calls`.
    id,           -- Its id, which it has in `calls` too.
    session,      -- Its session's id.
    project,      -- Its project's folder.
    time,         -- When it was made.
    path,         -- The file.
    tool,         -- Such as `Edit` or `Write`.
    excerpt,      -- The first lines that changed, as a diff.
    branch,       -- The branch that it was made on.
    agent         -- A subagent's id; NULL in the main conversation.
) AS SELECT id, session, project, time, target, tool, detail, branch, agent
FROM temp.calls WHERE action = 'edit' AND outcome = 'passed' AND target IS NOT NULL;

CREATE TEMP VIEW files (
    -- A file that sessions read or edited with a tool, under the name that it had then.
    project,      -- Its project's folder.
    path,         -- The file.
    edits,        -- How often it was edited.
    reads,        -- How often it was read.
    sessions,     -- In how many either happened.
    last_used     -- When either last did.
) AS SELECT project, target, sum(action = 'edit'), sum(action = 'read'), count(DISTINCT session),
    max(time)
FROM temp.calls WHERE action IN ('read', 'edit') AND outcome = 'passed' AND target NOT LIKE '%://%'
GROUP BY project, target;

CREATE TEMP VIEW observations (
    -- Something that the user or the agent said.
    id,           -- Its id.
    session,      -- Its session's id.
    project,      -- Its project's folder.
    time,         -- When it was said.
    kind,         -- `prompt`, `answer`, `denial`, `plan`, `reply`, `thinking`, `recap` or
                  -- `pull_request`.
    text,         -- What was said.
    branch,       -- The session's branch then.
    agent         -- A subagent's id; NULL in the main conversation.
) AS SELECT b.id, s.id, p.path, iso(at), kind, nullif(unpacked(text), ''), nullif(o.branch, ''),
    nullif(agent, '')
FROM main.observations b JOIN main.origins o ON o.n = origin
JOIN main.sessions s ON s.n = o.session LEFT JOIN main.projects p ON p.n = o.project
WHERE kind NOT IN ('interruption', 'compaction', 'injection')
AND (selected() IS NULL OR o.project = selected());

CREATE TEMP VIEW events (
    -- A break in a conversation.
    id,           -- Its id.
    session,      -- Its session's id.
    project,      -- Its project's folder.
    time,         -- When it came.
    kind          -- `interruption` or `compaction`.
) AS SELECT b.id, s.id, p.path, iso(at), kind
FROM main.observations b JOIN main.origins o ON o.n = origin
JOIN main.sessions s ON s.n = o.session LEFT JOIN main.projects p ON p.n = o.project
WHERE kind IN ('interruption', 'compaction') AND (selected() IS NULL OR o.project = selected());

CREATE TEMP VIEW instincts (
    -- A belief that was mined from the sessions.
    id,           -- Its id.
    project,      -- Its project's folder; NULL if it holds in all.
    kind,         -- Such as `recipe`, `fix`, `rule`, `decision` or `fact`.
    domain,       -- Such as `testing`, `git` or `error_fix`.
    text,         -- What it says.
    status,       -- `active`, `candidate`, `quarantined`, `stale`, `superseded` or `retired`.
    reason,       -- For its status, where the evidence alone does not give it.
    confidence,   -- From 0 to 1.
    sessions,     -- In how many it held.
    time,         -- When it last did.
    decision,     -- A person's verdict: `confirmed` or `rejected`.
    superseded_by -- The id of what took its place.
) AS SELECT i.id, p.path, kind, domain, text, status, nullif(reason, ''), confidence, sessions,
    iso(at), decision, superseded_by
FROM main.instincts i LEFT JOIN main.projects p ON p.n = project
WHERE selected() IS NULL OR project IN (selected(), 0);

CREATE TEMP VIEW evidence (
    -- One session's vote on an instinct.
    instinct,     -- The instinct's id.
    session,      -- The session's id.
    signal,       -- Such as `test_pass`, `user_said`, `failed_again` or `reverted`.
    passes,       -- How often the session spoke for it.
    failures,     -- How often it spoke against it.
    time,         -- When it did.
    source        -- The id of the call or observation behind the vote.
) AS SELECT pattern, s.id, signal, passes, failures, iso(e.at), nullif(source, '')
FROM main.pattern_evidence e JOIN main.instincts i ON i.id = pattern
LEFT JOIN main.sessions s ON s.n = e.session
WHERE selected() IS NULL OR i.project IN (selected(), 0);

CREATE TEMP VIEW memories (
    -- Something that a person or an agent stated. Tasks, work logs and attachments are among them.
    id,           -- Its id.
    project,      -- Its project's folder; NULL if it holds in all.
    kind,         -- Such as `note`, `decision`, `preference` or `task`.
    text,         -- What it says.
    status,       -- `active`, `candidate`, `superseded` or `retired`, which an expired one is.
    reason,       -- For a status other than `active`.
    tags,         -- A JSON list.
    salience,     -- Its importance, from 1 to 5.
    severity,     -- `info`, `low`, `medium`, `high` or `critical`.
    confidence,   -- From 0 to 1.
    evidence,     -- A JSON list of ids, paths, URLs or words.
    path,         -- The file or folder that it is anchored to.
    line,         -- Its line there, when it was anchored.
    branch,       -- It holds on this branch alone.
    role,         -- It reaches this type of subagent alone.
    stated_by,    -- `user` or `agent`.
    author,       -- A person's name, or a client's.
    decision,     -- A person's verdict: `confirmed` or `rejected`.
    source,       -- If it was not stated here: `plan:ID`, `file:PATH`, `shared` or `import`.
    attached,     -- An attachment's path or URL.
    parent,       -- The id of the memory that it is attached to, or of its work log.
    superseded_by, -- The id of what took its place.
    expires,      -- When it lapses.
    created,      -- When it was stated.
    time          -- When it last changed.
) AS SELECT m.id, p.path, kind, text, iif(has_lapsed, 'retired', status),
    iif(has_lapsed, 'it has expired', nullif(reason, '')), tags, salience, nullif(severity, ''),
    confidence, evidence, nullif(m.path, ''), nullif(line, 0), nullif(branch, ''), nullif(role, ''),
    stated_by, nullif(author, ''), nullif(decision, ''), nullif(source, ''), nullif(attached, ''),
    nullif(parent, ''), nullif(superseded_by, ''), iso(nullif(expires_at, 0)), iso(created_at),
    iso(at)
FROM (
    SELECT *, status IN ('active', 'candidate') AND expires_at BETWEEN 1 AND asked_at() AS has_lapsed
    FROM main.memories
) m LEFT JOIN main.projects p ON p.n = project
WHERE selected() IS NULL OR project IN (selected(), 0);

CREATE TEMP VIEW decisions (
    -- A decision, be it stated or mined.
    id,           -- Its id in `memories` or `instincts`.
    type,         -- `memory` or `instinct`.
    project,      -- Its project's folder; NULL if it holds in all.
    text,         -- What was decided.
    status,       -- As in that view.
    time          -- As in that view.
) AS SELECT id, 'memory', project, text, status, time FROM temp.memories WHERE kind = 'decision'
UNION ALL
SELECT id, 'instinct', project, text, status, time FROM temp.instincts WHERE kind = 'decision';

CREATE TEMP VIEW tasks (
    -- A task, or a plan that was picked up from a session.
    id,           -- Its id, which it has in `memories` too.
    project,      -- Its project's folder.
    text,         -- What is to be done.
    state,        -- `current`, `open`, `parked`, `blocked` or `done`.
    status,       -- As in `memories`.
    blocker,      -- What it waits for.
    steps,        -- A JSON list of those taken, oldest first.
    phases,       -- A JSON list of `{title, done}`.
    checks,       -- A JSON list of what shows that it is done.
    next,         -- A JSON list of next actions.
    created,      -- When it was stated.
    time          -- When it last changed.
) AS SELECT v.id, v.project, v.text, task ->> 'state', v.status, nullif(task ->> 'blocker', ''),
    task ->> 'steps', task ->> 'phases', task ->> 'checks', task ->> 'next', created, time
FROM temp.memories v JOIN main.memories USING (id) WHERE task != 'null';

CREATE TEMP VIEW work_logs (
    -- An account of a stretch of work. Its decisions and blockers have it as their `parent`.
    id,           -- Its id, which it has in `memories` too.
    project,      -- Its project's folder.
    text,         -- What was done.
    task,         -- What it was done for.
    files,        -- A JSON list of paths.
    next,         -- A JSON list of next actions.
    status,       -- As in `memories`.
    time          -- When it was logged.
) AS SELECT v.id, v.project, v.text, nullif(log ->> 'task', ''), log ->> 'files', log ->> 'next',
    v.status, created
FROM temp.memories v JOIN main.memories USING (id) WHERE log != 'null';

CREATE TEMP VIEW documents (
    -- A file that was learned, or attached to a memory.
    id,           -- Its id.
    project,      -- Its project's folder; NULL if it serves all.
    path,         -- The file.
    title,        -- Its title.
    memory,       -- The id of the attachment that brought it.
    time          -- When its text last changed.
) AS SELECT d.id, p.path, d.path, title, nullif(memory, ''), iso(at)
FROM main.documents d LEFT JOIN main.projects p ON p.n = project
WHERE selected() IS NULL OR project IN (selected(), 0);

CREATE TEMP VIEW chunks (
    -- A piece of a document.
    id,           -- Its id.
    document,     -- Its document's id.
    project,      -- That document's project.
    path,         -- That document's file.
    position,     -- Sorts a document's pieces into their order.
    heading,      -- The headings above it, joined by ` > `.
    page,         -- In a PDF, from 1.
    line,         -- In any other file, from 1.
    text          -- What it says.
) AS SELECT c.id, d.id, p.path, d.path, position, nullif(heading, ''), nullif(page, 0),
    nullif(line, 0), text
FROM main.chunks c JOIN main.documents d ON d.n = document
LEFT JOIN main.projects p ON p.n = project
WHERE selected() IS NULL OR project IN (selected(), 0);

CREATE TEMP VIEW injections (
    -- A line that the hook put into a session. It is here from the next sync on.
    session,      -- The session's id.
    project,      -- Its project's folder.
    time,         -- When it was injected.
    event,        -- The client's event, such as `UserPromptSubmit`.
    item,         -- The id of what it told of, such as an instinct, a memory or a run.
    domain,       -- That item's domain.
    chars,        -- Its length.
    command,      -- The command that it named.
    files,        -- A JSON list of the files that it named.
    result        -- `passed`, `failed`, `used`, `ignored`, `pending` or `unmeasured`.
) AS SELECT session, p.path, iso(o.at), event,
    -- A key without a hint is its belief's id, and after a dot the number of a part.
    coalesce(h.id, substr(key, 1, instr(key || '.', '.') - 1)),
    nullif(o.domain, ''), chars, nullif(o.command, ''), o.files, result
FROM main.offers o LEFT JOIN main.hints h USING (key) LEFT JOIN main.projects p ON p.n = o.project
WHERE selected() IS NULL OR o.project = selected();

CREATE TEMP VIEW file_history (
    -- Something that happened to a file in a working tree.
    lifeline,     -- An id that the file keeps when it moves.
    project,      -- Its project's folder.
    time,         -- When it happened.
    event,        -- `created`, `edited`, `moved`, `deleted`, `leased`, `approved`, `released` or `abandoned`.
    path,         -- The file.
    former,       -- Where it moved from.
    reason,       -- A lease's reason, or a commit's subject.
    commit_hash   -- The commit that did it.
) AS SELECT lifeline, p.path, iso(at), event, e.path, nullif(former, ''), nullif(reason, ''),
    nullif(commit_hash, '')
FROM main.file_events e JOIN main.projects p ON p.n = project
WHERE selected() IS NULL OR project = selected();

-- Filled by links.py, for a query that names the view.
CREATE TEMP TABLE derived_links (
    project, source_type, source, relation, target_type, target, how, count, at
);

CREATE TEMP VIEW links (
    -- An edge of the knowledge graph, as `cms graph` gives it.
    project,      -- Its project's folder; NULL for the user's own items.
    source_type,  -- `memory`, `instinct`, `document`, `session`, `file`, `symbol`, `command`,
                  -- `error` or `package`.
    source,       -- An id, a path, a symbol as `PATH::NAME`, or else its name or text.
    relation,     -- `mentions`, `changes`, `fixes`, `supersedes`, `depends_on`, `evidenced_by`
                  -- or `defines`.
    target_type,  -- Like `source_type`.
    target,       -- Like `source`.
    how,          -- What shows it, such as `edit`, `anchor` or `import`.
    count,        -- How often, for edits and runs; else 1.
    time          -- When it last showed, for those that sessions show.
) AS SELECT project, source_type, source, relation, target_type, target, how, count, iso(at)
FROM derived_links;
