"""The numbered migrations. A released step never changes: add another.

The tables use only what SQLite has built in, so any `sqlite3` shell can read and check the file.
"""

APPLICATION_ID = 0x6D656D31  # "mem1"

_FIRST = """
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
    source TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX feedback_by_memory ON feedback (memory, weight);

CREATE TABLE tombstones (id TEXT PRIMARY KEY, time TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY,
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

CREATE TABLE visits (
    session TEXT PRIMARY KEY,
    host TEXT NOT NULL,
    cwd TEXT NOT NULL,
    last_event INTEGER NOT NULL,
    seen REAL NOT NULL
) WITHOUT ROWID;
CREATE TABLE told (session TEXT, topic TEXT, item TEXT, PRIMARY KEY (session, topic, item)) WITHOUT ROWID;
CREATE TABLE calls (key TEXT PRIMARY KEY, session TEXT NOT NULL, time TEXT NOT NULL) WITHOUT ROWID;
"""

MIGRATIONS = [_FIRST]
