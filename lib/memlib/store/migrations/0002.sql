
-- Where a repository's other worktrees were seen, so that their conversations find it once they are gone.
CREATE TABLE worktrees (path TEXT PRIMARY KEY, scope TEXT NOT NULL) WITHOUT ROWID;

-- Repairing a session renumbers its turns.
CREATE TRIGGER turns_renumbered AFTER UPDATE OF n ON turns BEGIN
    UPDATE distillations SET through = new.n WHERE session = new.session AND through = old.n;
END;

-- The commits and turns that someone called irrelevant, so that they are not quoted again.
CREATE TABLE silenced_passages (id TEXT PRIMARY KEY, time TEXT NOT NULL) WITHOUT ROWID;

-- A form of command that failed and was then put right. Few of them become a memory.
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
CREATE INDEX pitfalls_by_memory ON pitfalls (memory) WHERE memory IS NOT NULL;
CREATE INDEX pitfalls_due ON pitfalls (n) WHERE due;
CREATE INDEX pitfalls_proven ON pitfalls (scope) WHERE proven;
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
CREATE INDEX pitfall_fixes_by_pitfall ON pitfall_fixes (pitfall);
CREATE INDEX pitfall_fixes_by_fix ON pitfall_fixes (fixed_by);
-- How each run of a form came out. It outlasts the call's output.
CREATE TABLE pitfall_runs (
    pitfall INTEGER NOT NULL REFERENCES pitfalls ON DELETE CASCADE,
    turn TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    time TEXT NOT NULL,
    failed INTEGER NOT NULL,
    PRIMARY KEY (turn, pitfall)
) WITHOUT ROWID;
CREATE INDEX pitfall_runs_by_time ON pitfall_runs (pitfall, time);
-- How far each session has been mined for them.
CREATE TABLE minings (
    session INTEGER PRIMARY KEY,
    through INTEGER NOT NULL DEFAULT 0,  -- the row of the last call that is done
    due INTEGER NOT NULL DEFAULT 1  -- how often the session has changed since
);
CREATE INDEX minings_due ON minings (session) WHERE due;
INSERT INTO minings (session) SELECT n FROM sessions;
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

-- The code that memories were anchored to, since git may never get it. It stays on this machine.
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
CREATE INDEX kept_code_uses_by_key ON kept_code_uses (key);
CREATE TRIGGER kept_code_uses_deleted AFTER DELETE ON kept_code_uses
WHEN NOT EXISTS (SELECT 1 FROM kept_code_uses WHERE key = old.key) BEGIN
    DELETE FROM kept_code WHERE key = old.key;
END;

-- A memory that differs between branches has a row for each wording, derived from its revisions. All name it here.
ALTER TABLE memories ADD COLUMN stands_for TEXT REFERENCES memories (id) ON DELETE CASCADE;
ALTER TABLE memories ADD COLUMN varies TEXT;  -- unless every worktree sees this row: JSON, the code for which one does
CREATE INDEX memories_with_truths ON memories (stands_for) WHERE stands_for IS NOT NULL;

-- Memories that the worker forgot because their files were gone, until the user has been told.
CREATE TABLE mirror_untold (memory TEXT PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE) WITHOUT ROWID;

-- Cues: requests for which a memory should come back.
ALTER TABLE memories ADD COLUMN cues TEXT NOT NULL DEFAULT '[]';  -- JSON: those that its writer gave
ALTER TABLE memories ADD COLUMN cue_text TEXT NOT NULL DEFAULT '';  -- those and the learned ones, a line each
ALTER TABLE memories ADD COLUMN cued_key INTEGER;  -- of the vector of its text and cues together, if it has any
ALTER TABLE memories ADD COLUMN search_key INTEGER AS (coalesce(cued_key, text_key));
CREATE INDEX memories_by_search_key ON memories (search_key);
CREATE INDEX cued_memories_by_sequence ON memories (sequence) WHERE cued_key IS NOT NULL;
-- What its search key was before it learned any cue. That vector still counts, so that learning only adds to it.
ALTER TABLE memories ADD COLUMN unlearned_key INTEGER;
CREATE INDEX memories_by_unlearned_key ON memories (unlearned_key) WHERE unlearned_key IS NOT NULL;
-- Every such key that a memory has had, so that its vectors can be erased when the cues behind them are long gone.
CREATE TABLE cued_keys (
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    key INTEGER NOT NULL,
    PRIMARY KEY (memory, key)
) WITHOUT ROWID;
CREATE TRIGGER cued_keys_inserted AFTER INSERT ON memories WHEN new.cued_key IS NOT NULL BEGIN
    INSERT INTO cued_keys VALUES (coalesce(new.stands_for, new.id), new.cued_key) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER cued_keys_updated AFTER UPDATE OF cued_key ON memories WHEN new.cued_key IS NOT NULL BEGIN
    INSERT INTO cued_keys VALUES (coalesce(new.stands_for, new.id), new.cued_key) ON CONFLICT DO NOTHING;
END;

-- Prompts that should have brought a memory, since the agent went on to look it up. They stay on this machine.
CREATE TABLE learned_cues (
    n INTEGER PRIMARY KEY,
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    session INTEGER NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX learned_cues_by_memory ON learned_cues (memory);
-- Those look-ups, until their conversation is captured.
CREATE TABLE lookups (
    session TEXT NOT NULL,
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    started TEXT NOT NULL,  -- when a search found it
    time TEXT NOT NULL,  -- when it was opened, or said to be right
    is_right INTEGER NOT NULL,
    PRIMARY KEY (session, memory)
) WITHOUT ROWID;

-- Search terms now have stems, and fold more letters. These are the last rows that lack them.
INSERT INTO meta SELECT 'outdated terms', json_object(
    'memories', (SELECT max(n) FROM memories), 'facts', (SELECT max(n) FROM facts), 'turns', (SELECT max(n) FROM turns)
) WHERE EXISTS (SELECT 1 FROM memories UNION ALL SELECT 1 FROM facts UNION ALL SELECT 1 FROM turns);
INSERT INTO jobs (kind, settings, priority, not_before)
SELECT 'terms', '{}', 22, '1970-01-01T00:00:00Z' FROM meta WHERE key = 'outdated terms';

-- The words that a hook gave an agent. They are kept apart so that the activity log stays quick to scan.
CREATE TABLE injections (
    activity INTEGER PRIMARY KEY REFERENCES activity ON DELETE CASCADE,
    action TEXT NOT NULL,  -- the kind of event, such as prompt or after_tool
    turn TEXT NOT NULL,  -- the tool call's id in its source, if there was one
    text TEXT NOT NULL
);
CREATE TRIGGER activity_purged AFTER UPDATE OF reason ON activity WHEN new.reason = '[purged]' BEGIN
    DELETE FROM injections WHERE activity = new.n;
    DELETE FROM told WHERE session = new.session AND topic = 'held';  -- words that wait for the next event
END;
-- A brief tells of earlier conversations without naming their turns.
CREATE TRIGGER sessions_purged AFTER UPDATE OF state ON sessions WHEN new.state = 'purged' BEGIN
    DELETE FROM injections WHERE activity IN (SELECT n FROM activity WHERE kind = 'brief');
    DELETE FROM told WHERE topic = 'held';
END;

-- Hashes of the other tool's store and scope, by which a note that has moved there is known again.
ALTER TABLE moved_in ADD COLUMN store INTEGER;
ALTER TABLE moved_in ADD COLUMN place INTEGER;
