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
);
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
);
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
CREATE VIRTUAL TABLE memories_fts USING fts5 (
    text, terms, content = memories, content_rowid = n, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE turns_fts USING fts5 (
    text, terms, output, content = turns, content_rowid = n, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE facts_fts USING fts5 (
    text, terms, content = facts, content_rowid = n, tokenize = 'porter unicode61 remove_diacritics 2'
);
INSERT INTO meta VALUES ('day', '2026-12-25');
INSERT INTO meta VALUES ('sequence', 1798198503892365);
INSERT INTO meta VALUES ('store_id', '4fe669660fd0');
INSERT INTO scopes VALUES ('repo:yf9tfrn40g', 'project', '/home/dev/project', NULL, '2026-12-25T11:35:01Z');
INSERT INTO scopes VALUES ('user', 'user', NULL, NULL, '2026-12-25T11:35:01Z');
INSERT INTO repository_keys VALUES ('clone', 'sg5c5z1bfr', 'repo:yf9tfrn40g');
INSERT INTO repository_keys VALUES ('remote', 'example.com/shop', 'repo:yf9tfrn40g');
INSERT INTO memories VALUES (1, 'zdy3kdhghf', 'jtwytenz6a', 'repo:yf9tfrn40g', 'superseded', 'fact', 0, NULL, NULL, '2026-12-25T11:35:01Z', '2026-12-25T11:35:02Z', 1798198502002848, 3810477378688215856, '["billing"]', '[]', '[]', '{"author":"user","branch":"main"}', 'Invoices are rounded down', 'billing');
INSERT INTO memories VALUES (2, 'jxg3dsgnhw', 'a9x8za9dnv', 'repo:yf9tfrn40g', 'active', 'fact', 1, NULL, NULL, '2026-12-25T11:35:02Z', '2026-12-25T11:35:02Z', 1798198502001359, -4889578730818820798, '[]', '[]', '[{"target":"tax.py::rate","fingerprint":"1:3d945952-705b6a86108b2261"}]', '{"author":"user","branch":"main"}', 'Invoices are rounded half to even', 'tax.py::rate');
INSERT INTO memories VALUES (3, 'rhwbyn14jy', 'hhdkxep112', 'repo:yf9tfrn40g', 'active', 'lesson', 0, 'main', NULL, '2026-12-25T11:35:02Z', '2026-12-25T11:35:02Z', 1798198502333111, -4831122421368882140, '[]', '["error:stale build"]', '[]', '{"author":"user","branch":"main"}', 'Clear the build cache first', 'error:stale build');
INSERT INTO memories VALUES (4, 'defjc2kt7q', 'h3knfd60vc', 'user', 'forgotten', 'fact', 0, NULL, NULL, '2026-12-25T11:35:02Z', '2026-12-25T11:35:02Z', 1798198502997207, 5472898732215611351, '[]', '[]', '[]', '{"author":"user","branch":"main"}', '部署之前先备份数据库', '部署 署之 之前 前先 先备 备份 份数 数据 据库 库');
DELETE FROM memories_fts_data;
INSERT INTO memories_fts_data VALUES (1, X'041011');
INSERT INTO memories_fts_data VALUES (10, X'0000000002010700000001080101');
INSERT INTO memories_fts_data VALUES (1099511627777, X'0000014F03306172010203010203010462696C6C0106010102020475696C6403080401010401046361636803020502046C6561720302020104646F776E01020501056572726F720306010102020376656E02020701056669727374030206010468616C660202050106696E766F6963010202010202010270790206010103010472617465020601010402046F756E6401020401020401057374616C650306010103010374617802060101020202686503020302016F0202060106E4B98BE5898D04060101040205BBBDE695B004060101080106E58588E5A48704060101060205898DE5858804060101050205A487E4BBBD04060101070202BA93040601010B0106E68DAEE5BA93040601010A020595B0E68DAE04060101090106E7BDB2E4B98B04060101030106E983A8E7BDB204060101020718E4B98BE5898DE58588E5A487E4BBBDE695B0E68DAEE5BA93040202040A0B0C0909090C080A090E090B0C0C0A07060D0C0D0C0C090D0C0D0D');
DELETE FROM memories_fts_idx;
INSERT INTO memories_fts_idx VALUES (8, X'', 2);
DELETE FROM memories_fts_docsize;
INSERT INTO memories_fts_docsize VALUES (1, X'0401');
INSERT INTO memories_fts_docsize VALUES (2, X'0603');
INSERT INTO memories_fts_docsize VALUES (3, X'0503');
INSERT INTO memories_fts_docsize VALUES (4, X'010A');
DELETE FROM memories_fts_config;
INSERT INTO memories_fts_config VALUES ('version', 4);
INSERT INTO anchors VALUES (2, 'tax.py::rate', '1:3d945952-705b6a86108b2261');
INSERT INTO triggers VALUES (1798198502334453, 3, 989750332214340738, 'error:stale build', 'build stal');
INSERT INTO revisions VALUES ('xyjmsf0dgw', 'zdy3kdhghf', NULL, 'add', '2026-12-25T11:35:01Z', '{"author":"user","branch":"main"}', '{"state":"active","kind":"fact","tags":["billing"],"when":[],"anchors":[],"pinned":false,"branch":null,"expires":null,"text":"Invoices are rounded down","scope":"repo:yf9tfrn40g"}');
INSERT INTO revisions VALUES ('a9x8za9dnv', 'jxg3dsgnhw', NULL, 'add', '2026-12-25T11:35:02Z', '{"author":"user","branch":"main"}', '{"state":"active","kind":"fact","tags":[],"when":[],"anchors":[{"target":"tax.py::rate","fingerprint":"1:3d945952-705b6a86108b2261"}],"pinned":true,"branch":null,"expires":null,"text":"Invoices are rounded half to even","scope":"repo:yf9tfrn40g"}');
INSERT INTO revisions VALUES ('jtwytenz6a', 'zdy3kdhghf', 'xyjmsf0dgw', 'supersede', '2026-12-25T11:35:02Z', '{"author":"user","branch":"main"}', '{"state":"superseded","kind":"fact","tags":["billing"],"when":[],"anchors":[],"pinned":false,"branch":null,"expires":null,"text":"Invoices are rounded down","scope":"repo:yf9tfrn40g"}');
INSERT INTO revisions VALUES ('q6r1cpt95w', 'rhwbyn14jy', NULL, 'add', '2026-12-25T11:35:02Z', '{"author":"user","branch":"main"}', '{"state":"active","kind":"lesson","tags":[],"when":["error:stale build"],"anchors":[],"pinned":false,"branch":"main","expires":null,"text":"Clear the cache first","scope":"repo:yf9tfrn40g"}');
INSERT INTO revisions VALUES ('hhdkxep112', 'rhwbyn14jy', 'q6r1cpt95w', 'edit', '2026-12-25T11:35:02Z', '{"author":"user","branch":"main"}', '{"state":"active","kind":"lesson","tags":[],"when":["error:stale build"],"anchors":[],"pinned":false,"branch":"main","expires":null,"text":"Clear the build cache first","scope":"repo:yf9tfrn40g"}');
INSERT INTO revisions VALUES ('mapsh3a6ve', 'defjc2kt7q', NULL, 'add', '2026-12-25T11:35:02Z', '{"author":"user","branch":"main"}', '{"state":"active","kind":"fact","tags":[],"when":[],"anchors":[],"pinned":false,"branch":null,"expires":null,"text":"部署之前先备份数据库","scope":"user"}');
INSERT INTO revisions VALUES ('h3knfd60vc', 'defjc2kt7q', 'mapsh3a6ve', 'forget', '2026-12-25T11:35:02Z', '{"author":"user","branch":"main"}', '{"state":"forgotten","kind":"fact","tags":[],"when":[],"anchors":[],"pinned":false,"branch":null,"expires":null,"text":"部署之前先备份数据库","scope":"user"}');
INSERT INTO links VALUES ('jxg3dsgnhw', 'zdy3kdhghf', 'supersedes', '2026-12-25T11:35:02Z', 0);
INSERT INTO links VALUES ('rhwbyn14jy', 'jxg3dsgnhw', 'related', '2026-12-25T11:35:02Z', 0);
INSERT INTO feedback VALUES ('wzhbrmcwz2', 'rhwbyn14jy', 'up', 1.0, '2026-12-25T11:35:02Z', '{"author":"user","branch":"main"}', 0, '');
INSERT INTO tombstones VALUES ('bgm7axmqbh', '2026-12-25T11:35:03Z');
INSERT INTO jobs VALUES (1, 'prune', '{"activity_days": 90, "output_days": 90}', 25, '2026-12-25T11:35:01Z', 1, 0, NULL);
INSERT INTO jobs VALUES (2, 'backup', '{"keep": 7}', 20, '2026-12-25T11:35:01Z', 1, 0, NULL);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('jobs', 2);
INSERT INTO sqlite_sequence VALUES ('mail', 1);
INSERT INTO sessions VALUES (1, 'import repo:yf9tfrn40g s', 's', 'import', 'repo:yf9tfrn40g', 'active', NULL, NULL, NULL, NULL, 'user on invoices', '2026-01-02T03:04:05Z', '2026-01-02T03:04:05Z', 2);
INSERT INTO turns VALUES (1, 'te4qyrfgst2f4z', 1, 'repo:yf9tfrn40g', 'user', '2026-01-02T03:04:05Z', 1798198503892364, -7817098777091448075, 'user', NULL, NULL, 0, NULL, 'user on invoices', '', NULL);
INSERT INTO turns VALUES (2, 'ta2qac3z3dnvqc', 1, 'repo:yf9tfrn40g', 'assistant', '2026-01-02T03:04:05Z', 1798198503892365, -5669623207558977527, 'assistant', NULL, NULL, 0, NULL, 'assistant on invoices', '', NULL);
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
INSERT INTO handoffs VALUES (1, 'tbk5m83vjv', 'repo:yf9tfrn40g', '2026-12-25T11:35:04Z', NULL, '/home/dev/project', 'main', NULL, NULL, NULL, NULL, 'Ship invoices', '', '[]', '[]', '["Write the tests"]');
INSERT INTO priorities VALUES ('vc591f7g90', 'repo:yf9tfrn40g', 'open', 0, '2026-12-25T11:35:04Z', '2026-12-25T11:35:04Z', 'Finish the rounding');
INSERT INTO facts VALUES (1, 'rwcvtj5pbe', 'repo:yf9tfrn40g', 'billing', 'owner', 'team a', '2025-01-01T00:00:00Z', '2026-01-01T00:00:00Z', '2026-12-25T11:35:03Z', '{"author": "user", "branch": "main"}', 'billing', 'owner', 'team a', 1798198503512506, -5659138683230758056, 'billing owner team a', '');
INSERT INTO facts VALUES (2, 'p882qzhtre', 'repo:yf9tfrn40g', 'billing', 'owner', 'team b', '2026-01-01T00:00:00Z', NULL, '2026-12-25T11:35:03Z', '{"author": "user", "branch": "main"}', 'billing', 'owner', 'team b', 1798198503667224, 8071215082881364753, 'billing owner team b', '');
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
INSERT INTO mail VALUES (1, 'rmzpmhrv72', 'person:lead', NULL, 'chat', 'ci', 'lead', '2026-12-25T11:35:04Z', NULL, '{}', 'The build is green');
INSERT INTO members VALUES (1, 'person:lead', 'lead', 1, '2026-12-25T11:35:04Z', NULL, 'project', '/home/dev/project', NULL, NULL);
INSERT INTO members VALUES (2, 'person:ci', 'ci', 1, '2026-12-25T11:35:04Z', NULL, 'project', '/home/dev/project', NULL, NULL);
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
PRAGMA application_id = 1835363633;
PRAGMA user_version = 1;
