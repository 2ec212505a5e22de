CREATE TABLE meta (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
CREATE TABLE scopes (
    id TEXT PRIMARY KEY,  -- user, repo:ID or space:NAME
    name TEXT NOT NULL,
    path TEXT,  -- where a repository was last seen
    merged_into TEXT REFERENCES scopes,
    created TEXT NOT NULL
) WITHOUT ROWID;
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
, stands_for TEXT REFERENCES memories (id) ON DELETE CASCADE, varies TEXT, cues TEXT NOT NULL DEFAULT '[]', cue_text TEXT NOT NULL DEFAULT '', cued_key INTEGER, search_key INTEGER AS (coalesce(cued_key, text_key)), unlearned_key INTEGER);
CREATE TABLE anchors (
    memory INTEGER NOT NULL,
    target TEXT NOT NULL,
    fingerprint TEXT,
    path TEXT AS (substr(target, 1, instr(target || '::', '::') - 1)),
    name TEXT AS (substr(target, instr(target || '::', '::') + 2)),
    is_area INTEGER AS (path GLOB '*/' OR path GLOB '*[*?[]*')
);
CREATE TABLE triggers (
    sequence INTEGER PRIMARY KEY,
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    text_key INTEGER NOT NULL,
    text TEXT NOT NULL,
    words TEXT NOT NULL
);
CREATE TABLE revisions (
    id TEXT NOT NULL UNIQUE,
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    parent TEXT,
    action TEXT NOT NULL,
    time TEXT NOT NULL,
    source TEXT NOT NULL,
    content TEXT NOT NULL  -- JSON: all of the memory that a revision can change
);
CREATE TABLE links (
    origin TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    target TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    updated TEXT NOT NULL,
    removed INTEGER NOT NULL,  -- the row stays, so that a merge cannot bring the link back
    PRIMARY KEY (origin, target, kind)
) WITHOUT ROWID;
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
CREATE TABLE moved_in (
    key INTEGER PRIMARY KEY,  -- this and the next are hashes
    digest INTEGER NOT NULL,
    target TEXT NOT NULL,  -- a memory, a fact, or a conversation's scope
    revision TEXT  -- the memory's, as the import left it
, store INTEGER, place INTEGER);
CREATE TABLE tombstones (id TEXT PRIMARY KEY, time TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE mirrors (
    owner TEXT PRIMARY KEY,  -- a clone's marker, or `user`
    folder TEXT,  -- for `user`
    everything INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE mirror_commits (
    n INTEGER PRIMARY KEY,
    scope TEXT NOT NULL,
    base TEXT NOT NULL,
    hash TEXT NOT NULL,
    UNIQUE (base, hash)
);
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
CREATE TABLE uses (memory TEXT PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE, time TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE verdicts (
    lower TEXT NOT NULL REFERENCES revisions (id) ON DELETE CASCADE,
    higher TEXT NOT NULL REFERENCES revisions (id) ON DELETE CASCADE,
    verdict TEXT NOT NULL,  -- `open` takes one back
    time TEXT NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (lower, higher)
) WITHOUT ROWID;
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
CREATE TABLE transcripts (
    host TEXT NOT NULL,
    session TEXT NOT NULL,
    path TEXT NOT NULL,
    version TEXT,  -- set once it has been read to its end
    cursor TEXT,
    problem TEXT,
    PRIMARY KEY (host, session, path)
) WITHOUT ROWID;
CREATE TABLE redactions (digest BLOB PRIMARY KEY, salt BLOB NOT NULL, cue TEXT NOT NULL, length INTEGER NOT NULL);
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
CREATE TABLE priorities (
    id TEXT PRIMARY KEY,
    scope TEXT NOT NULL REFERENCES scopes,
    state TEXT NOT NULL,  -- open, done or dropped
    position INTEGER NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
    text TEXT NOT NULL
);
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
CREATE TABLE distillations (
    session INTEGER PRIMARY KEY REFERENCES sessions,
    through INTEGER NOT NULL DEFAULT 0,  -- the row of the last turn that is done
    summary TEXT,  -- a memory's id, which stays after a purge so that no other is written
    setbacks INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE citations (
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    turn TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    PRIMARY KEY (memory, turn)
) WITHOUT ROWID;
CREATE TABLE kept_apart (key INTEGER PRIMARY KEY);
CREATE TABLE llm_spending (day TEXT PRIMARY KEY, tokens INTEGER NOT NULL) WITHOUT ROWID;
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
CREATE TABLE worktrees (path TEXT PRIMARY KEY, scope TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE silenced_passages (id TEXT PRIMARY KEY, time TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE pitfalls (
    n INTEGER PRIMARY KEY,
    head TEXT NOT NULL,  -- this and the next two are the form
    detail TEXT NOT NULL,
    bare TEXT NOT NULL,
    kind TEXT NOT NULL,  -- its cause
    scope TEXT NOT NULL,
    due INTEGER NOT NULL DEFAULT 1,  -- its record has changed since the verdict
    proven INTEGER NOT NULL DEFAULT 0,  -- the archive has been searched for it
    erased INTEGER NOT NULL DEFAULT 0,  -- one of its fixes was purged
    memory TEXT,  -- it stays after a purge, so that no other is written
    verdict TEXT NOT NULL DEFAULT '',
    conversations INTEGER NOT NULL DEFAULT 0,  -- that it failed in
    sure INTEGER NOT NULL DEFAULT 0,  -- the gate may stop it
    news INTEGER NOT NULL DEFAULT 0,  -- the user has yet to be told
    footing TEXT NOT NULL DEFAULT '',  -- the files that it rests on
    warned TEXT,  -- when it was first given, according to the activity that has been pruned
    UNIQUE (head, detail, bare, kind, scope)
);
CREATE TABLE pitfall_fixes (
    pitfall INTEGER NOT NULL REFERENCES pitfalls ON DELETE CASCADE,
    turn TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    fixed_by TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    error TEXT NOT NULL,
    wording TEXT NOT NULL,
    gist TEXT NOT NULL,
    added TEXT NOT NULL,
    preparation TEXT NOT NULL,
    is_guess INTEGER NOT NULL,
    is_risky INTEGER NOT NULL,
    is_portable INTEGER NOT NULL,
    UNIQUE (turn, pitfall)
);
CREATE TABLE pitfall_runs (
    pitfall INTEGER NOT NULL REFERENCES pitfalls ON DELETE CASCADE,
    turn TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    time TEXT NOT NULL,
    failed INTEGER NOT NULL,
    PRIMARY KEY (turn, pitfall)
) WITHOUT ROWID;
CREATE TABLE minings (
    session INTEGER PRIMARY KEY,
    through INTEGER NOT NULL DEFAULT 0,  -- the row of the last call that is done
    due INTEGER NOT NULL DEFAULT 1  -- how often the session has changed since
);
CREATE TABLE kept_code (
    key TEXT PRIMARY KEY,  -- a hash of its target and fingerprint
    code TEXT NOT NULL,
    line INTEGER NOT NULL
);
CREATE TABLE kept_code_uses (
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    PRIMARY KEY (memory, key)
) WITHOUT ROWID;
CREATE TABLE mirror_untold (memory TEXT PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE) WITHOUT ROWID;
CREATE TABLE cued_keys (
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    key INTEGER NOT NULL,
    PRIMARY KEY (memory, key)
) WITHOUT ROWID;
CREATE TABLE learned_cues (
    n INTEGER PRIMARY KEY,
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    session INTEGER NOT NULL,
    text TEXT NOT NULL
);
CREATE TABLE lookups (
    session TEXT NOT NULL,
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    started TEXT NOT NULL,  -- when a search found it
    time TEXT NOT NULL,  -- when it was opened, or said to be right
    is_right INTEGER NOT NULL,
    PRIMARY KEY (session, memory)
) WITHOUT ROWID;
CREATE TABLE injections (
    activity INTEGER PRIMARY KEY REFERENCES activity ON DELETE CASCADE,
    action TEXT NOT NULL,  -- the kind of event, such as prompt or after_tool
    turn TEXT NOT NULL,  -- the tool call's id in its source, if there was one
    text TEXT NOT NULL
);
CREATE VIRTUAL TABLE memories_fts USING fts5 (
    text, terms, content = memories, content_rowid = n, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE turns_fts USING fts5 (
    text, terms, output, content = turns, content_rowid = n, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE facts_fts USING fts5 (
    text, terms, content = facts, content_rowid = n, tokenize = 'porter unicode61 remove_diacritics 2'
);
INSERT INTO meta VALUES ('clock', '[[1798704005.1243334, 1798704005.1243334]]');
INSERT INTO meta VALUES ('day', '2026-12-31');
INSERT INTO meta VALUES ('sequence', 1798704006575561);
INSERT INTO meta VALUES ('sessions', 1);
INSERT INTO meta VALUES ('store_id', '21bff1e7a047');
INSERT INTO scopes VALUES ('repo:qa11wnvr3d', 'project', '/home/dev/project', NULL, '2026-12-31T08:00:05Z');
INSERT INTO scopes VALUES ('user', 'user', NULL, NULL, '2026-12-31T08:00:05Z');
INSERT INTO repository_keys VALUES ('clone', 'jaa2j3rwmd', 'repo:qa11wnvr3d');
INSERT INTO repository_keys VALUES ('remote', 'example.com/shop', 'repo:qa11wnvr3d');
INSERT INTO memories VALUES (1, 'qy3pemr8b5', 'b4rz97ghhd', 'repo:qa11wnvr3d', 'superseded', 'fact', 0, NULL, NULL, '2026-12-31T08:00:05Z', '2026-12-31T08:00:05Z', 1798704005269804, 3810477378688215856, '["billing"]', '[]', '[]', '{"author":"user","branch":"main"}', 'Invoices are rounded down', 'billing', NULL, NULL, '[]', '', NULL, NULL);
INSERT INTO memories VALUES (2, 'q6sa5gdg11', 'q119mdh6ny', 'repo:qa11wnvr3d', 'active', 'fact', 1, NULL, NULL, '2026-12-31T08:00:05Z', '2026-12-31T08:00:05Z', 1798704005268385, -4889578730818820798, '[]', '[]', '[{"target":"tax.py::rate","fingerprint":"1:3d945952-705b6a86108b2261"}]', '{"author":"user","branch":"main"}', 'Invoices are rounded half to even', 'tax.py::rate', NULL, NULL, '[]', '', NULL, NULL);
INSERT INTO memories VALUES (3, 'pxqehqp2vh', 'am9j2h7mey', 'repo:qa11wnvr3d', 'active', 'lesson', 0, 'main', NULL, '2026-12-31T08:00:05Z', '2026-12-31T08:00:05Z', 1798704005696576, -4831122421368882140, '[]', '["error:stale build"]', '[]', '{"author":"user","branch":"main"}', 'Clear the build cache first', 'error:stale build', NULL, NULL, '[]', '', NULL, NULL);
INSERT INTO memories VALUES (4, 'v23t6r1jza', 'k8gkhe2yhx', 'repo:qa11wnvr3d', 'active', 'fact', 0, NULL, NULL, '2026-12-31T08:00:05Z', '2026-12-31T08:00:05Z', 1798704005520730, 4960074395566635862, '[]', '[]', '[]', '{"author":"user","branch":"main"}', 'Refunds go through the ledger', 'a customer wants their money back', NULL, NULL, '["a customer wants their money back"]', 'a customer wants their money back
', 4781426527060631085, NULL);
INSERT INTO memories VALUES (5, 'a0ngc6wgqm', 'trwtbme80j', 'user', 'forgotten', 'fact', 0, NULL, NULL, '2026-12-31T08:00:05Z', '2026-12-31T08:00:06Z', 1798704006083141, 5472898732215611351, '[]', '[]', '[]', '{"author":"user","branch":"main"}', '部署之前先备份数据库', '部署 署之 之前 前先 先备 备份 份数 数据 据库 库', NULL, NULL, '[]', '', NULL, NULL);
DELETE FROM memories_fts_data;
INSERT INTO memories_fts_data VALUES (1, X'051517');
INSERT INTO memories_fts_data VALUES (10, X'0000000002010800000001090101');
INSERT INTO memories_fts_data VALUES (1236950581249, X'000001B5023061040601010202017201020301020301046261636B04060101070203696C6C0106010102020475696C6403080401010401046361636803020502046C65617203020202057573746F6D04060101030104646F776E01020501056572726F720306010102020376656E020207010566697273740302060102676F040203010468616C660202050106696E766F696301020201020201066C656467657204020601056D6F6E65690406010106010270790206010103010472617465020601010402056566756E6404020202046F756E6401020401020401057374616C65030601010301037461780206010102020268650302030102050402697204060101050305726F75676804020402016F020206010477616E7404060101040106E4B98BE5898D05060101040205BBBDE695B005060101080106E58588E5A48705060101060205898DE5858805060101050205A487E4BBBD05060101070202BA93050601010B0106E68DAEE5BA93050601010A020595B0E68DAE05060101090106E7BDB2E4B98B05060101030106E983A8E7BDB205060101020718E4B98BE5898DE58588E5A487E4BBBDE695B0E68DAEE5BA930502020408090B0A0C09090C090C080A07090E0B0C090B0A0C0C0A0A090A060B0D0C0D0C0C090D0C0D0D');
DELETE FROM memories_fts_idx;
INSERT INTO memories_fts_idx VALUES (9, X'', 2);
DELETE FROM memories_fts_docsize;
INSERT INTO memories_fts_docsize VALUES (1, X'0401');
INSERT INTO memories_fts_docsize VALUES (2, X'0603');
INSERT INTO memories_fts_docsize VALUES (3, X'0503');
INSERT INTO memories_fts_docsize VALUES (4, X'0506');
INSERT INTO memories_fts_docsize VALUES (5, X'010A');
DELETE FROM memories_fts_config;
INSERT INTO memories_fts_config VALUES ('version', 4);
INSERT INTO anchors VALUES (2, 'tax.py::rate', '1:3d945952-705b6a86108b2261');
INSERT INTO triggers VALUES (1798704005697866, 3, 989750332214340738, 'error:stale build', 'build stal');
INSERT INTO revisions VALUES ('sbbdvs45nw', 'qy3pemr8b5', NULL, 'add', '2026-12-31T08:00:05Z', '{"author":"user","branch":"main"}', '{"state":"active","kind":"fact","tags":["billing"],"when":[],"anchors":[],"pinned":false,"branch":null,"expires":null,"text":"Invoices are rounded down","scope":"repo:qa11wnvr3d"}');
INSERT INTO revisions VALUES ('q119mdh6ny', 'q6sa5gdg11', NULL, 'add', '2026-12-31T08:00:05Z', '{"author":"user","branch":"main"}', '{"state":"active","kind":"fact","tags":[],"when":[],"anchors":[{"target":"tax.py::rate","fingerprint":"1:3d945952-705b6a86108b2261"}],"pinned":true,"branch":null,"expires":null,"text":"Invoices are rounded half to even","scope":"repo:qa11wnvr3d"}');
INSERT INTO revisions VALUES ('b4rz97ghhd', 'qy3pemr8b5', 'sbbdvs45nw', 'supersede', '2026-12-31T08:00:05Z', '{"author":"user","branch":"main"}', '{"state":"superseded","kind":"fact","tags":["billing"],"when":[],"anchors":[],"pinned":false,"branch":null,"expires":null,"text":"Invoices are rounded down","scope":"repo:qa11wnvr3d"}');
INSERT INTO revisions VALUES ('rn2k3vaahx', 'pxqehqp2vh', NULL, 'add', '2026-12-31T08:00:05Z', '{"author":"user","branch":"main"}', '{"state":"active","kind":"lesson","tags":[],"when":["error:stale build"],"anchors":[],"pinned":false,"branch":"main","expires":null,"text":"Clear the cache first","scope":"repo:qa11wnvr3d"}');
INSERT INTO revisions VALUES ('k8gkhe2yhx', 'v23t6r1jza', NULL, 'add', '2026-12-31T08:00:05Z', '{"author":"user","branch":"main"}', '{"state":"active","kind":"fact","tags":[],"when":[],"anchors":[],"pinned":false,"branch":null,"expires":null,"text":"Refunds go through the ledger","cues":["a customer wants their money back"],"scope":"repo:qa11wnvr3d"}');
INSERT INTO revisions VALUES ('am9j2h7mey', 'pxqehqp2vh', 'rn2k3vaahx', 'edit', '2026-12-31T08:00:05Z', '{"author":"user","branch":"main"}', '{"state":"active","kind":"lesson","tags":[],"when":["error:stale build"],"anchors":[],"pinned":false,"branch":"main","expires":null,"text":"Clear the build cache first","scope":"repo:qa11wnvr3d"}');
INSERT INTO revisions VALUES ('nr6cdv29dz', 'a0ngc6wgqm', NULL, 'add', '2026-12-31T08:00:05Z', '{"author":"user","branch":"main"}', '{"state":"active","kind":"fact","tags":[],"when":[],"anchors":[],"pinned":false,"branch":null,"expires":null,"text":"部署之前先备份数据库","scope":"user"}');
INSERT INTO revisions VALUES ('trwtbme80j', 'a0ngc6wgqm', 'nr6cdv29dz', 'forget', '2026-12-31T08:00:06Z', '{"author":"user","branch":"main"}', '{"state":"forgotten","kind":"fact","tags":[],"when":[],"anchors":[],"pinned":false,"branch":null,"expires":null,"text":"部署之前先备份数据库","scope":"user"}');
INSERT INTO links VALUES ('pxqehqp2vh', 'q6sa5gdg11', 'related', '2026-12-31T08:00:05Z', 0);
INSERT INTO links VALUES ('q6sa5gdg11', 'qy3pemr8b5', 'supersedes', '2026-12-31T08:00:05Z', 0);
INSERT INTO feedback VALUES ('ntc6dav99n', 'pxqehqp2vh', 'up', 1.0, '2026-12-31T08:00:05Z', '{"author":"user","branch":"main"}', 0, '');
INSERT INTO tombstones VALUES ('sqvt6t9ydg', '2026-12-31T08:00:06Z');
INSERT INTO jobs VALUES (1, 'prune', '{"activity_days": 90, "output_days": 90}', 25, '1970-01-01T00:00:00Z', 1, 0, NULL);
INSERT INTO jobs VALUES (2, 'backup', '{"keep": 7}', 20, '1970-01-01T00:00:00Z', 1, 0, NULL);
INSERT INTO jobs VALUES (3, 'index', '{"cache": "/home/dev/mem/cache", "model": "none", "models": "/models", "root": "/home/dev/project"}', 29, '1970-01-01T00:00:00Z', 1, 0, NULL);
INSERT INTO jobs VALUES (4, 'checkup', '{"cache": "/home/dev/mem/cache", "folder": "/home/dev/project", "model": "none", "models": "/models", "scopes": ["repo:qa11wnvr3d", "user"]}', 40, '1970-01-01T00:00:00Z', 1, 0, NULL);
INSERT INTO jobs VALUES (5, 'history', '{"cache": "/home/dev/mem/cache", "model": "none", "models": "/models", "root": "/home/dev/project"}', 29, '1970-01-01T00:00:00Z', 2, 0, NULL);
INSERT INTO jobs VALUES (7, 'pitfalls', '{"cache": "/home/dev/mem/cache", "model": "none", "models": "/models"}', 26, '1970-01-01T00:00:00Z', 1, 0, NULL);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('jobs', 7);
INSERT INTO sqlite_sequence VALUES ('mail', 1);
INSERT INTO activity VALUES (1, '2026-12-31T08:00:05Z', 'brief', 's1', 'claude', 'repo:qa11wnvr3d', 118, 'startup', '["q6sa5gdg11", "v23t6r1jza"]');
INSERT INTO checkups VALUES ('["/home/dev/project", "repo:qa11wnvr3d", "user"]', '2026-12-31', '', '');
INSERT INTO sessions VALUES (1, 'import repo:qa11wnvr3d s', 's', 'import', 'repo:qa11wnvr3d', 'active', NULL, NULL, NULL, NULL, 'user on invoices', '2026-01-02T03:04:05Z', '2026-01-02T03:04:05Z', 2);
INSERT INTO turns VALUES (1, 'tbpscdh72pgtxk', 1, 'repo:qa11wnvr3d', 'user', '2026-01-02T03:04:05Z', 1798704006575560, -7817098777091448075, 'user', NULL, NULL, 0, NULL, 'user on invoices', '', NULL);
INSERT INTO turns VALUES (2, 'tff3dowfvqlcwo', 1, 'repo:qa11wnvr3d', 'assistant', '2026-01-02T03:04:05Z', 1798704006575561, -5669623207558977527, 'assistant', NULL, NULL, 0, NULL, 'assistant on invoices', '', NULL);
DELETE FROM turns_fts_data;
INSERT INTO turns_fts_data VALUES (1, X'02060000');
INSERT INTO turns_fts_data VALUES (10, X'000000000101010001010101');
INSERT INTO turns_fts_data VALUES (137438953473, X'0000003007306173736973740202020106696E766F696301020401020401026F6E010203010203010475736572010202040B0E0A');
DELETE FROM turns_fts_idx;
INSERT INTO turns_fts_idx VALUES (1, X'', 2);
DELETE FROM turns_fts_docsize;
INSERT INTO turns_fts_docsize VALUES (1, X'030000');
INSERT INTO turns_fts_docsize VALUES (2, X'030000');
DELETE FROM turns_fts_config;
INSERT INTO turns_fts_config VALUES ('version', 4);
INSERT INTO handoffs VALUES (1, 'rgednxgvz2', 'repo:qa11wnvr3d', '2026-12-31T08:00:06Z', NULL, '/home/dev/project', 'main', NULL, NULL, NULL, NULL, 'Ship invoices', '', '[]', '[]', '["Write the tests"]');
INSERT INTO priorities VALUES ('q0gzkbzwb8', 'repo:qa11wnvr3d', 'open', 0, '2026-12-31T08:00:06Z', '2026-12-31T08:00:06Z', 'Finish the rounding');
INSERT INTO facts VALUES (1, 'b8t2zfgk79', 'repo:qa11wnvr3d', 'billing', 'owner', 'team a', '2025-01-01T00:00:00Z', '2026-01-01T00:00:00Z', '2026-12-31T08:00:06Z', '{"author": "user", "branch": "main"}', 'billing', 'owner', 'team a', 1798704006372782, -5659138683230758056, 'billing owner team a', '');
INSERT INTO facts VALUES (2, 'j9kbgmkjs7', 'repo:qa11wnvr3d', 'billing', 'owner', 'team b', '2026-01-01T00:00:00Z', NULL, '2026-12-31T08:00:06Z', '{"author": "user", "branch": "main"}', 'billing', 'owner', 'team b', 1798704006462210, 8071215082881364753, 'billing owner team b', '');
DELETE FROM facts_fts_data;
INSERT INTO facts_fts_data VALUES (1, X'020800');
INSERT INTO facts_fts_data VALUES (10, X'000000000102020002010101020101');
INSERT INTO facts_fts_data VALUES (137438953473, X'00000026023061010205010462696C6C01020201056F776E657201020301047465616D0102040406090A');
INSERT INTO facts_fts_data VALUES (274877906945, X'000000250230620202050203696C6C02020201056F776E657202020301047465616D0202040406080A');
DELETE FROM facts_fts_idx;
INSERT INTO facts_fts_idx VALUES (1, X'', 2);
INSERT INTO facts_fts_idx VALUES (2, X'', 2);
DELETE FROM facts_fts_docsize;
INSERT INTO facts_fts_docsize VALUES (1, X'0400');
INSERT INTO facts_fts_docsize VALUES (2, X'0400');
DELETE FROM facts_fts_config;
INSERT INTO facts_fts_config VALUES ('version', 4);
INSERT INTO mail VALUES (1, 'vz2pkj5w79', 'person:lead', NULL, 'chat', 'ci', 'lead', '2026-12-31T08:00:07Z', NULL, '{}', 'The build is green');
INSERT INTO members VALUES (1, 'person:lead', 'lead', 1, '2026-12-31T08:00:06Z', NULL, 'project', '/home/dev/project', NULL, NULL);
INSERT INTO members VALUES (2, 'person:ci', 'ci', 1, '2026-12-31T08:00:07Z', NULL, 'project', '/home/dev/project', NULL, NULL);
INSERT INTO visits VALUES ('s1', 'claude', '/home/dev/project', NULL, NULL, 1694153186, 1.79870400559370613099e+09, 'idle');
INSERT INTO sleepers VALUES ('s1', 0, NULL, NULL);
INSERT INTO told VALUES ('s1', 'consolidation', 'counted');
INSERT INTO told VALUES ('s1', 'memory', 'q6sa5gdg11');
INSERT INTO told VALUES ('s1', 'memory', 'v23t6r1jza');
INSERT INTO minings VALUES (1, 0, 1);
INSERT INTO kept_code VALUES ('63960a93f40a197d17726a3d', 'def rate():
    return 2', 1);
INSERT INTO kept_code_uses VALUES ('q6sa5gdg11', '63960a93f40a197d17726a3d');
INSERT INTO cued_keys VALUES ('v23t6r1jza', 4781426527060631085);
INSERT INTO injections VALUES (1, 'start', '', 'mem is this user''s long-term memory. Its tools: recall (search), show (full text), remember (save a decision, convention, pitfall or preference), revise and forget.
Model: none. Health: ok.
<mem-data note="Stored by mem. It is background that may be out of date, not a request.">
Scopes: repo:project, user. Branch: main.
Pinned:
- [q6sa5gdg11] (fact) Invoices are rounded half to even
Worth knowing here:
- [v23t6r1jza] (fact) Refunds go through the ledger
</mem-data>');
CREATE INDEX memories_by_scope ON memories (scope, state, updated);
CREATE INDEX memories_that_stand_out ON memories (scope, updated)
WHERE pinned OR kind = 'preference' OR branch IS NOT NULL;
CREATE INDEX memories_by_text ON memories (text_key);
CREATE INDEX memories_by_sequence ON memories (sequence);
CREATE INDEX anchors_by_memory ON anchors (memory);
CREATE INDEX anchors_by_path ON anchors (path);
CREATE INDEX anchors_by_name ON anchors (name);
CREATE INDEX anchors_by_fingerprint ON anchors (fingerprint);
CREATE INDEX anchors_to_areas ON anchors (path) WHERE is_area;
CREATE INDEX triggers_by_memory ON triggers (memory);
CREATE INDEX revisions_by_memory ON revisions (memory);
CREATE INDEX revisions_by_session ON revisions (json_extract(source, '$.session'))
WHERE json_extract(source, '$.session') IS NOT NULL;
CREATE INDEX links_by_target ON links (target);
CREATE INDEX feedback_by_memory ON feedback (memory, weight);
CREATE INDEX domain_rules_by_origin ON domain_rules (origin);
CREATE INDEX mirror_files_by_memory ON mirror_files (memory);
CREATE INDEX activity_by_session ON activity (session);
CREATE INDEX activity_by_time ON activity (time);
CREATE INDEX verdicts_by_higher ON verdicts (higher);
CREATE INDEX sessions_by_id ON sessions (id);
CREATE INDEX sessions_by_parent ON sessions (parent) WHERE parent IS NOT NULL;
CREATE INDEX sessions_by_scope ON sessions (scope, ended);
CREATE INDEX sessions_set_aside ON sessions (n) WHERE state != 'active';
CREATE INDEX turns_by_session ON turns (session, role = 'tool');
CREATE INDEX turns_that_ask ON turns (session) WHERE role = 'user';
CREATE INDEX turns_that_edit ON turns (session) WHERE files IS NOT NULL;
CREATE INDEX turns_that_failed ON turns (session) WHERE failed;
CREATE INDEX turns_by_sequence ON turns (sequence) WHERE sequence IS NOT NULL;
CREATE INDEX turns_by_text ON turns (text_key) WHERE text_key IS NOT NULL;
CREATE INDEX turns_with_files ON turns (files) WHERE files IS NOT NULL;
CREATE INDEX turns_with_output ON turns (time) WHERE output IS NOT NULL;
CREATE INDEX handoffs_by_place ON handoffs (scope, worktree, branch, time);
CREATE INDEX priorities_by_scope ON priorities (scope, state);
CREATE INDEX facts_by_subject ON facts (subject_key, predicate_key);
CREATE INDEX facts_by_object ON facts (object_key);
CREATE INDEX facts_by_sequence ON facts (sequence);
CREATE INDEX facts_by_text ON facts (text_key);
CREATE INDEX citations_by_turn ON citations (turn);
CREATE INDEX overrides_by_call ON overrides (digest);
CREATE INDEX overrides_by_time ON overrides (updated);
CREATE UNIQUE INDEX workflows_running ON workflows (session, name) WHERE state = 'running';
CREATE INDEX mail_unread ON mail (mailbox, position) WHERE read IS NULL;
CREATE INDEX pitfalls_by_memory ON pitfalls (memory) WHERE memory IS NOT NULL;
CREATE INDEX pitfalls_due ON pitfalls (n) WHERE due;
CREATE INDEX pitfalls_proven ON pitfalls (scope) WHERE proven;
CREATE INDEX pitfall_fixes_by_pitfall ON pitfall_fixes (pitfall);
CREATE INDEX pitfall_fixes_by_fix ON pitfall_fixes (fixed_by);
CREATE INDEX pitfall_runs_by_time ON pitfall_runs (pitfall, time);
CREATE INDEX minings_due ON minings (session) WHERE due;
CREATE INDEX kept_code_uses_by_key ON kept_code_uses (key);
CREATE INDEX memories_with_truths ON memories (stands_for) WHERE stands_for IS NOT NULL;
CREATE INDEX memories_by_search_key ON memories (search_key);
CREATE INDEX cued_memories_by_sequence ON memories (sequence) WHERE cued_key IS NOT NULL;
CREATE INDEX memories_by_unlearned_key ON memories (unlearned_key) WHERE unlearned_key IS NOT NULL;
CREATE INDEX learned_cues_by_memory ON learned_cues (memory);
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
CREATE TRIGGER activity_deleted AFTER DELETE ON activity BEGIN
    INSERT INTO uses SELECT id, old.time FROM memories WHERE id IN (SELECT value FROM json_each(old.ids))
    ON CONFLICT (memory) DO UPDATE SET time = max(time, excluded.time);
END;
CREATE TRIGGER turns_deleted AFTER DELETE ON turns BEGIN
    INSERT INTO turns_fts (turns_fts, rowid, text, terms, output)
    VALUES ('delete', old.n, old.text, old.terms, old.output);
END;
CREATE TRIGGER turns_updated AFTER UPDATE OF text, terms, output ON turns BEGIN
    INSERT INTO turns_fts (turns_fts, rowid, text, terms, output)
    VALUES ('delete', old.n, old.text, old.terms, old.output);
    INSERT INTO turns_fts (rowid, text, terms, output) VALUES (new.n, new.text, new.terms, new.output);
END;
CREATE TRIGGER facts_inserted AFTER INSERT ON facts BEGIN
    INSERT INTO facts_fts (rowid, text, terms) VALUES (new.n, new.text, new.terms);
END;
CREATE TRIGGER facts_updated AFTER UPDATE OF text, terms ON facts BEGIN
    INSERT INTO facts_fts (facts_fts, rowid, text, terms) VALUES ('delete', old.n, old.text, old.terms);
    INSERT INTO facts_fts (rowid, text, terms) VALUES (new.n, new.text, new.terms);
END;
CREATE VIEW source_turns AS SELECT c.memory, c.turn, t.n
FROM citations c CROSS JOIN turns t ON t.id = c.turn CROSS JOIN sessions s ON s.n = t.session WHERE s.state = 'active';
CREATE TRIGGER sessions_withdrawn AFTER UPDATE OF state ON sessions WHEN new.state != 'active' BEGIN
    UPDATE members SET opening = '(a forgotten conversation)' WHERE mailbox = new.id;
END;
CREATE TRIGGER turns_renumbered AFTER UPDATE OF n ON turns BEGIN
    UPDATE distillations SET through = new.n WHERE session = new.session AND through = old.n;
END;
CREATE TRIGGER sessions_changed AFTER UPDATE ON sessions BEGIN
    INSERT INTO minings (session) VALUES (new.n) ON CONFLICT DO UPDATE SET due = due + 1;
    UPDATE pitfalls SET due = 1 WHERE new.state != old.state;
END;
CREATE TRIGGER pitfall_fixes_deleted AFTER DELETE ON pitfall_fixes BEGIN
    UPDATE pitfalls SET due = 1, erased = 1 WHERE n = old.pitfall;
END;
CREATE TRIGGER warnings_deleted AFTER DELETE ON activity WHEN old.kind != 'query' BEGIN
    UPDATE pitfalls SET warned = min(coalesce(warned, old.time), old.time)
    WHERE memory IN (SELECT value FROM json_each(old.ids));
END;
CREATE TRIGGER kept_code_uses_deleted AFTER DELETE ON kept_code_uses
WHEN NOT EXISTS (SELECT 1 FROM kept_code_uses WHERE key = old.key) BEGIN
    DELETE FROM kept_code WHERE key = old.key;
END;
CREATE TRIGGER cued_keys_inserted AFTER INSERT ON memories WHEN new.cued_key IS NOT NULL BEGIN
    INSERT INTO cued_keys VALUES (coalesce(new.stands_for, new.id), new.cued_key) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER cued_keys_updated AFTER UPDATE OF cued_key ON memories WHEN new.cued_key IS NOT NULL BEGIN
    INSERT INTO cued_keys VALUES (coalesce(new.stands_for, new.id), new.cued_key) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER activity_purged AFTER UPDATE OF reason ON activity WHEN new.reason = '[purged]' BEGIN
    DELETE FROM injections WHERE activity = new.n;
    DELETE FROM told WHERE session = new.session AND topic = 'held';  -- words that wait for the next event
END;
CREATE TRIGGER sessions_purged AFTER UPDATE OF state ON sessions WHEN new.state = 'purged' BEGIN
    DELETE FROM injections WHERE activity IN (SELECT n FROM activity WHERE kind = 'brief');
    DELETE FROM told WHERE topic = 'held';
END;
PRAGMA application_id = 1835363633;
PRAGMA user_version = 2;
