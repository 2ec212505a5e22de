CREATE TABLE meta (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
INSERT INTO meta VALUES ('store_id', lower(hex(randomblob(6)))), ('sequence', 0);

CREATE TABLE scopes (
    id TEXT PRIMARY KEY,  -- user, repo:ID or space:NAME
    name TEXT NOT NULL,
    path TEXT,  -- where a repository was last seen
    merged_into TEXT REFERENCES scopes,
    created TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO scopes (id, name, created) VALUES ('user', 'user', strftime('%Y-%m-%dT%H:%M:%SZ', 'now'));

-- What identifies a repository. `remote` and `root` are portable; `clone` is true of one machine.
CREATE TABLE repository_keys (
    kind TEXT NOT NULL,
    value TEXT NOT NULL,
    scope TEXT NOT NULL REFERENCES scopes,
    PRIMARY KEY (kind, value, scope)
) WITHOUT ROWID;

CREATE TABLE memories (
    n INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    revision TEXT NOT NULL,
    scope TEXT NOT NULL REFERENCES scopes,
    state TEXT NOT NULL,
    kind TEXT NOT NULL,
    pinned INTEGER NOT NULL,
    branch TEXT,
    expires TEXT,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
    sequence INTEGER NOT NULL,  -- rises with each change, so that a cache can tell what it has seen
    text_key INTEGER NOT NULL,
    tags TEXT NOT NULL,  -- this and the next three are JSON
    triggers TEXT NOT NULL,
    anchors TEXT NOT NULL,
    source TEXT NOT NULL,
    text TEXT NOT NULL,
    terms TEXT NOT NULL  -- further words to find it by, derived from the above
);
CREATE INDEX memories_by_scope ON memories (scope, state, updated);
CREATE INDEX memories_that_stand_out ON memories (scope, updated)
WHERE pinned OR kind = 'preference' OR branch IS NOT NULL;
CREATE INDEX memories_by_text ON memories (text_key);
CREATE INDEX memories_by_sequence ON memories (sequence);

CREATE VIRTUAL TABLE memories_fts USING fts5 (
    text, terms, content = memories, content_rowid = n, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TRIGGER memories_inserted AFTER INSERT ON memories BEGIN
    INSERT INTO memories_fts (rowid, text, terms) VALUES (new.n, new.text, new.terms);
END;
CREATE TRIGGER memories_deleted AFTER DELETE ON memories BEGIN
    INSERT INTO memories_fts (memories_fts, rowid, text, terms) VALUES ('delete', old.n, old.text, old.terms);
END;
CREATE TRIGGER memories_updated AFTER UPDATE OF text, terms ON memories
WHEN old.text != new.text OR old.terms != new.terms BEGIN
    INSERT INTO memories_fts (memories_fts, rowid, text, terms) VALUES ('delete', old.n, old.text, old.terms);
    INSERT INTO memories_fts (rowid, text, terms) VALUES (new.n, new.text, new.terms);
END;

-- Each memory's anchors, derived by the triggers below, for finding the memories about a file.
CREATE TABLE anchors (
    memory INTEGER NOT NULL,
    target TEXT NOT NULL,
    fingerprint TEXT,
    path TEXT AS (substr(target, 1, instr(target || '::', '::') - 1)),
    name TEXT AS (substr(target, instr(target || '::', '::') + 2)),
    is_area INTEGER AS (path GLOB '*/' OR path GLOB '*[*?[]*')
);
CREATE INDEX anchors_by_memory ON anchors (memory);
CREATE INDEX anchors_by_path ON anchors (path);
CREATE INDEX anchors_by_name ON anchors (name);
CREATE INDEX anchors_by_fingerprint ON anchors (fingerprint);
CREATE INDEX anchors_to_areas ON anchors (path) WHERE is_area;
CREATE TRIGGER anchors_inserted AFTER INSERT ON memories WHEN new.anchors != '[]' BEGIN
    INSERT INTO anchors SELECT new.n, json_extract(value, '$.target'), json_extract(value, '$.fingerprint')
    FROM json_each(new.anchors);
END;
CREATE TRIGGER anchors_deleted AFTER DELETE ON memories BEGIN
    DELETE FROM anchors WHERE memory = old.n;
END;
CREATE TRIGGER anchors_updated AFTER UPDATE OF anchors ON memories WHEN old.anchors != new.anchors BEGIN
    DELETE FROM anchors WHERE memory = old.n;
    INSERT INTO anchors SELECT new.n, json_extract(value, '$.target'), json_extract(value, '$.fingerprint')
    FROM json_each(new.anchors);
END;

-- The `when` of each active memory, a row apiece, derived from its content.
CREATE TABLE triggers (
    sequence INTEGER PRIMARY KEY,
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    text_key INTEGER NOT NULL,
    text TEXT NOT NULL,
    words TEXT NOT NULL
);
CREATE INDEX triggers_by_memory ON triggers (memory);

CREATE TABLE revisions (
    id TEXT NOT NULL UNIQUE,
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    parent TEXT,
    action TEXT NOT NULL,
    time TEXT NOT NULL,
    source TEXT NOT NULL,
    content TEXT NOT NULL  -- JSON: all of the memory that a revision can change
);
CREATE INDEX revisions_by_memory ON revisions (memory);
CREATE INDEX revisions_by_session ON revisions (json_extract(source, '$.session'))
WHERE json_extract(source, '$.session') IS NOT NULL;

CREATE TABLE links (
    origin TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    target TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    updated TEXT NOT NULL,
    removed INTEGER NOT NULL,  -- the row stays, so that a merge cannot bring the link back
    PRIMARY KEY (origin, target, kind)
) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target);

CREATE TABLE feedback (
    id TEXT PRIMARY KEY,
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    signal TEXT NOT NULL,
    weight REAL NOT NULL,  -- for the memory if positive, against it if negative
    time TEXT NOT NULL,
    source TEXT NOT NULL,
    place INTEGER NOT NULL DEFAULT 0,  -- how many events the memory had before, which orders those of one second
    situation TEXT NOT NULL DEFAULT ''  -- where it was given, as hashes of words
) WITHOUT ROWID;
CREATE INDEX feedback_by_memory ON feedback (memory, weight);

-- Which memory each business rule of a folder, database or project became.
CREATE TABLE domain_rules (
    memory TEXT PRIMARY KEY,  -- the row stays after a purge, so that no sync brings the rule back
    scope TEXT NOT NULL REFERENCES scopes,
    origin TEXT NOT NULL,
    key INTEGER NOT NULL,  -- this and the next three are hashes
    place INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    version INTEGER,
    uri TEXT NOT NULL,
    retired_from TEXT  -- the memory's state when the rule left its source
) WITHOUT ROWID;
CREATE INDEX domain_rules_by_origin ON domain_rules (origin);

-- What each item of another tool's store became. The row stays after a purge, so that no import brings it back.
CREATE TABLE moved_in (
    key INTEGER PRIMARY KEY,  -- this and the next are hashes
    digest INTEGER NOT NULL,
    target TEXT NOT NULL,  -- a memory, a fact, or a conversation's scope
    revision TEXT  -- the memory's, as the import left it
);

CREATE TABLE tombstones (id TEXT PRIMARY KEY, time TEXT NOT NULL) WITHOUT ROWID;

-- Which clones, and which folder of personal memories, are mirrored as Markdown on this machine.
CREATE TABLE mirrors (
    owner TEXT PRIMARY KEY,  -- a clone's marker, or `user`
    folder TEXT,  -- for `user`
    everything INTEGER NOT NULL
) WITHOUT ROWID;
-- The commits at which a scope's files have been read. `base` names a worktree; its latest row is where it stood.
CREATE TABLE mirror_commits (
    n INTEGER PRIMARY KEY,
    scope TEXT NOT NULL,
    base TEXT NOT NULL,
    hash TEXT NOT NULL,
    UNIQUE (base, hash)
);
-- Each worktree's files, as they were last read or written.
CREATE TABLE mirror_files (
    base TEXT NOT NULL,
    memory TEXT NOT NULL,  -- the row stays after a purge, so that the next sync removes the file
    path TEXT NOT NULL,
    presence TEXT NOT NULL,  -- here, elsewhere (on another branch) or deleted
    file_digest TEXT NOT NULL,
    revision TEXT,  -- that the file stands for, if it is known
    content_digest TEXT NOT NULL,  -- of that revision
    PRIMARY KEY (base, memory)
) WITHOUT ROWID;
CREATE INDEX mirror_files_by_memory ON mirror_files (memory);

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- so that finishing a dropped job cannot end its successor
    kind TEXT NOT NULL,
    settings TEXT NOT NULL,
    priority INTEGER NOT NULL,
    not_before TEXT NOT NULL,
    requests INTEGER NOT NULL DEFAULT 1,  -- so that a request made while the job runs is not lost
    attempts INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    UNIQUE (kind, settings)
);

-- Queries and injections. Saves and feedback have their own tables.
CREATE TABLE activity (
    n INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    kind TEXT NOT NULL,
    session TEXT,
    host TEXT,
    scope TEXT,
    tokens INTEGER NOT NULL,  -- what it added to an agent's context
    reason TEXT NOT NULL,
    ids TEXT NOT NULL  -- JSON: what was found or injected
);
CREATE INDEX activity_by_session ON activity (session);
CREATE INDEX activity_by_time ON activity (time);

-- When each memory was last recalled or injected, according to the activity that has been pruned.
CREATE TABLE uses (memory TEXT PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE, time TEXT NOT NULL) WITHOUT ROWID;
CREATE TRIGGER activity_deleted AFTER DELETE ON activity BEGIN
    INSERT INTO uses SELECT id, old.time FROM memories WHERE id IN (SELECT value FROM json_each(old.ids))
    ON CONFLICT (memory) DO UPDATE SET time = max(time, excluded.time);
END;

-- What was said of two memories as they were at these revisions. In a merge, the later row wins.
CREATE TABLE verdicts (
    lower TEXT NOT NULL REFERENCES revisions (id) ON DELETE CASCADE,
    higher TEXT NOT NULL REFERENCES revisions (id) ON DELETE CASCADE,
    verdict TEXT NOT NULL,  -- `open` takes one back
    time TEXT NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (lower, higher)
) WITHOUT ROWID;
CREATE INDEX verdicts_by_higher ON verdicts (higher);

-- What hygiene last found in one checkout and its scopes, for the brief.
CREATE TABLE checkups (
    place TEXT PRIMARY KEY,
    requested TEXT NOT NULL DEFAULT '',
    reviewed TEXT NOT NULL DEFAULT '',  -- when `mem hygiene` last ran there
    summary TEXT NOT NULL DEFAULT ''
) WITHOUT ROWID;

CREATE TABLE sessions (
    n INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    id TEXT NOT NULL,  -- as its source has it
    host TEXT NOT NULL,
    scope TEXT NOT NULL REFERENCES scopes,
    state TEXT NOT NULL DEFAULT 'active',  -- or forgotten, or purged: the row stays so that no sync brings it back
    parent TEXT,
    cwd TEXT,
    worktree TEXT,
    branch TEXT,
    title TEXT,
    started TEXT,
    ended TEXT,
    turns INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX sessions_by_id ON sessions (id);
CREATE INDEX sessions_by_parent ON sessions (parent) WHERE parent IS NOT NULL;
CREATE INDEX sessions_by_scope ON sessions (scope, ended);
CREATE INDEX sessions_set_aside ON sessions (n) WHERE state != 'active';

CREATE TABLE turns (
    n INTEGER PRIMARY KEY,  -- also their order in a session
    id TEXT NOT NULL UNIQUE,  -- a hash of the session's key and `turn`
    session INTEGER NOT NULL REFERENCES sessions,
    scope TEXT NOT NULL,
    role TEXT NOT NULL,
    time TEXT NOT NULL,
    sequence INTEGER,  -- this and text_key are set for the turns that get a vector
    text_key INTEGER,
    turn TEXT NOT NULL,  -- its id in the source
    speaker TEXT,
    tool TEXT,
    failed INTEGER NOT NULL,
    files TEXT,  -- JSON
    text TEXT NOT NULL,
    terms TEXT NOT NULL,
    output TEXT
);
CREATE INDEX turns_by_session ON turns (session, role = 'tool');
CREATE INDEX turns_that_ask ON turns (session) WHERE role = 'user';
CREATE INDEX turns_that_edit ON turns (session) WHERE files IS NOT NULL;
CREATE INDEX turns_that_failed ON turns (session) WHERE failed;
CREATE INDEX turns_by_sequence ON turns (sequence) WHERE sequence IS NOT NULL;
CREATE INDEX turns_by_text ON turns (text_key) WHERE text_key IS NOT NULL;
CREATE INDEX turns_with_files ON turns (files) WHERE files IS NOT NULL;
CREATE INDEX turns_with_output ON turns (time) WHERE output IS NOT NULL;

-- Inserts reach this index in bulk, from the archive's own code, which is much faster than a trigger.
CREATE VIRTUAL TABLE turns_fts USING fts5 (
    text, terms, output, content = turns, content_rowid = n, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TRIGGER turns_deleted AFTER DELETE ON turns BEGIN
    INSERT INTO turns_fts (turns_fts, rowid, text, terms, output)
    VALUES ('delete', old.n, old.text, old.terms, old.output);
END;
CREATE TRIGGER turns_updated AFTER UPDATE OF text, terms, output ON turns BEGIN
    INSERT INTO turns_fts (turns_fts, rowid, text, terms, output)
    VALUES ('delete', old.n, old.text, old.terms, old.output);
    INSERT INTO turns_fts (rowid, text, terms, output) VALUES (new.n, new.text, new.terms, new.output);
END;

-- How far each of the hosts' transcripts has been read.
CREATE TABLE transcripts (
    host TEXT NOT NULL,
    session TEXT NOT NULL,
    path TEXT NOT NULL,
    version TEXT,  -- set once it has been read to its end
    cursor TEXT,
    problem TEXT,
    PRIMARY KEY (host, session, path)
) WITHOUT ROWID;

-- What `mem redact` removed, in a form that finds it again without holding it.
CREATE TABLE redactions (digest BLOB PRIMARY KEY, salt BLOB NOT NULL, cue TEXT NOT NULL, length INTEGER NOT NULL);

-- Only `cleared` ever changes: a newer handoff is a new row.
CREATE TABLE handoffs (
    n INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    scope TEXT NOT NULL REFERENCES scopes,
    time TEXT NOT NULL,
    cleared TEXT,  -- when
    worktree TEXT NOT NULL,
    branch TEXT,
    "commit" TEXT,
    host TEXT,
    session TEXT,
    agent TEXT,
    goal TEXT NOT NULL,
    state TEXT NOT NULL,
    decisions TEXT NOT NULL,  -- this and the next two are JSON
    files TEXT NOT NULL,
    next TEXT NOT NULL
);
CREATE INDEX handoffs_by_place ON handoffs (scope, worktree, branch, time);

-- A priority's text never changes, and its row stays when it is closed.
CREATE TABLE priorities (
    id TEXT PRIMARY KEY,
    scope TEXT NOT NULL REFERENCES scopes,
    state TEXT NOT NULL,  -- open, done or dropped
    position INTEGER NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX priorities_by_scope ON priorities (scope, state);

-- A fact holds from `valid_from` up to `valid_to`. Both only ever move earlier, so copies merge in any order.
CREATE TABLE facts (
    n INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    scope TEXT NOT NULL REFERENCES scopes,
    subject TEXT NOT NULL,
    predicate TEXT NOT NULL,
    object TEXT NOT NULL,
    valid_from TEXT NOT NULL,
    valid_to TEXT,
    created TEXT NOT NULL,
    source TEXT NOT NULL,  -- JSON
    subject_key TEXT NOT NULL,  -- this and the rest are derived
    predicate_key TEXT NOT NULL,
    object_key TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    text_key INTEGER NOT NULL,
    text TEXT NOT NULL,
    terms TEXT NOT NULL
);
CREATE INDEX facts_by_subject ON facts (subject_key, predicate_key);
CREATE INDEX facts_by_object ON facts (object_key);
CREATE INDEX facts_by_sequence ON facts (sequence);
CREATE INDEX facts_by_text ON facts (text_key);
CREATE VIRTUAL TABLE facts_fts USING fts5 (
    text, terms, content = facts, content_rowid = n, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TRIGGER facts_inserted AFTER INSERT ON facts BEGIN
    INSERT INTO facts_fts (rowid, text, terms) VALUES (new.n, new.text, new.terms);
END;
CREATE TRIGGER facts_updated AFTER UPDATE OF text, terms ON facts BEGIN
    INSERT INTO facts_fts (facts_fts, rowid, text, terms) VALUES ('delete', old.n, old.text, old.terms);
    INSERT INTO facts_fts (rowid, text, terms) VALUES (new.n, new.text, new.terms);
END;

CREATE TABLE distillations (
    session INTEGER PRIMARY KEY REFERENCES sessions,
    through INTEGER NOT NULL DEFAULT 0,  -- the row of the last turn that is done
    summary TEXT,  -- a memory's id, which stays after a purge so that no other is written
    setbacks INTEGER NOT NULL DEFAULT 0
);
-- The turns that a memory was distilled from.
CREATE TABLE citations (
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    turn TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    PRIMARY KEY (memory, turn)
) WITHOUT ROWID;
CREATE INDEX citations_by_turn ON citations (turn);
CREATE VIEW source_turns AS SELECT c.memory, c.turn, t.n
FROM citations c CROSS JOIN turns t ON t.id = c.turn CROSS JOIN sessions s ON s.n = t.session WHERE s.state = 'active';
-- Pairs of memories that the language model would not merge, as a hash of their ids and texts.
CREATE TABLE kept_apart (key INTEGER PRIMARY KEY);
CREATE TABLE llm_spending (day TEXT PRIMARY KEY, tokens INTEGER NOT NULL) WITHOUT ROWID;

-- Calls that the gate stopped, and what a person said of them.
CREATE TABLE overrides (
    n INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    digest BLOB NOT NULL,  -- of the session and the exact call
    state TEXT NOT NULL,  -- blocked, requested, approved, rejected or used
    updated TEXT NOT NULL,
    session TEXT,
    host TEXT,
    tool TEXT NOT NULL,
    cwd TEXT NOT NULL,
    call TEXT NOT NULL,  -- for a person to read
    blocked_by TEXT NOT NULL,
    reason TEXT NOT NULL DEFAULT ''  -- the agent's
);
CREATE INDEX overrides_by_call ON overrides (digest);
CREATE INDEX overrides_by_time ON overrides (updated);

CREATE TABLE watches (
    id TEXT PRIMARY KEY,
    mailbox TEXT NOT NULL,
    kind TEXT NOT NULL,  -- pr, branch or command
    target TEXT NOT NULL,
    label TEXT NOT NULL,
    options TEXT NOT NULL,  -- JSON
    created TEXT NOT NULL,
    expires TEXT NOT NULL,
    seen TEXT,  -- JSON: how the target stood at the last poll
    due REAL NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0,  -- in a row
    last TEXT NOT NULL DEFAULT ''  -- how the last poll went
);

CREATE TABLE workflows (
    n INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    name TEXT NOT NULL,
    state TEXT NOT NULL,  -- running, completed or abandoned
    steps TEXT NOT NULL,  -- JSON
    done INTEGER NOT NULL DEFAULT 0,  -- how many of them
    reported INTEGER NOT NULL DEFAULT 0,  -- that the session stopped with some open
    updated TEXT NOT NULL
);
CREATE UNIQUE INDEX workflows_running ON workflows (session, name) WHERE state = 'running';

-- Chat and watch events.
CREATE TABLE mail (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,  -- the copies of a message to all share one
    mailbox TEXT NOT NULL,
    key TEXT,  -- so that an event is posted once
    kind TEXT NOT NULL,
    sender TEXT NOT NULL,
    recipient TEXT NOT NULL,
    time TEXT NOT NULL,
    read TEXT,  -- when
    data TEXT NOT NULL,  -- JSON
    text TEXT NOT NULL,
    UNIQUE (mailbox, key)
);
CREATE INDEX mail_unread ON mail (mailbox, position) WHERE read IS NULL;

-- Who has joined chat. A row is never deleted, so that no name is used twice and leaving is remembered.
CREATE TABLE members (
    n INTEGER PRIMARY KEY,
    mailbox TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL UNIQUE,
    present INTEGER NOT NULL,
    seen TEXT NOT NULL,
    host TEXT,
    project TEXT,
    worktree TEXT,
    topic TEXT,  -- as the member stated it
    opening TEXT  -- the start of its first prompt
);
CREATE TRIGGER sessions_withdrawn AFTER UPDATE OF state ON sessions WHEN new.state != 'active' BEGIN
    UPDATE members SET opening = '(a forgotten conversation)' WHERE mailbox = new.id;
END;

CREATE TABLE visits (
    session TEXT PRIMARY KEY,
    host TEXT NOT NULL,
    cwd TEXT NOT NULL,
    transcript TEXT,
    process TEXT,  -- the host's, if it is known
    last_event INTEGER NOT NULL,
    seen REAL NOT NULL,
    state TEXT NOT NULL DEFAULT 'busy'  -- or idle, or ended
) WITHOUT ROWID;
CREATE TABLE sleepers (
    session TEXT PRIMARY KEY REFERENCES visits ON DELETE CASCADE,
    passed INTEGER NOT NULL DEFAULT 0,  -- how much unread mail has been refused a wake
    waiter INTEGER,  -- the id of the process that waits for it
    waker TEXT  -- JSON: how to wake it from outside
) WITHOUT ROWID;
CREATE TABLE wakes (session TEXT NOT NULL, time REAL NOT NULL);
CREATE TABLE told (session TEXT, topic TEXT, item TEXT, PRIMARY KEY (session, topic, item)) WITHOUT ROWID;
CREATE TABLE calls (key TEXT PRIMARY KEY, session TEXT NOT NULL, time TEXT NOT NULL) WITHOUT ROWID;
