
-- Where a repository's other worktrees were seen, so that their conversations find it once they are gone.
CREATE TABLE worktrees (path TEXT PRIMARY KEY, scope TEXT NOT NULL) WITHOUT ROWID;

-- Repairing a session renumbers its turns.
CREATE TRIGGER turns_renumbered AFTER UPDATE OF n ON turns BEGIN
    UPDATE distillations SET through = new.n WHERE session = new.session AND through = old.n;
END;

-- The commits and turns that someone called irrelevant, so that they are not quoted again.
CREATE TABLE silenced_passages (id TEXT PRIMARY KEY, time TEXT NOT NULL) WITHOUT ROWID;
