"""Teammates, each with a store and a clone of one bare repository."""

import memlib


class Teammate:
    def __init__(self, home, root, db):
        self.home, self.root, self.db = home, root, db
        self.folder = root / ".mem/memories"
        self.mem = memlib.open(cwd=root, db=db)

    def git(self, *arguments):
        return self.home.git(*arguments, cwd=self.root)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Change")

    def push(self):
        self.mem.sync()
        self.commit()
        self.git("push", "-q", "origin", "HEAD")

    def pull(self):
        self.git("pull", "-q", "--no-rebase", "origin", "main")
        return self.sync()

    def sync(self):
        return self.mem.sync().folders[0]

    def publish(self, text, **fields):
        memory_id = self.mem.add(text, **fields).id
        self.mem.share(memory_id)
        return memory_id

    def file(self, memory_id):
        return next(self.folder.glob(f"*{memory_id}.md"), self.folder / f"{memory_id}.md")

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode() if isinstance(text, str) else text)

    def reword(self, memory_id, old, new):
        text = self.file(memory_id).read_text()
        assert old in text
        self.file(memory_id).write_text(text.replace(old, new))

    def knows(self):
        return sorted(memory.text for memory in self.mem.list())

    def worktree(self, name, *start):
        self.git("worktree", "add", "-q", "-b", name, self.home.root / name, *start)
        return Teammate(self.home, self.home.root / name, self.db)


def join(home, name, *, opt_in=True):
    origin = home.root / "origin.git"
    if not origin.exists():
        home.git("clone", "-q", "--bare", home.new_repo("seed", commit=True), origin)
    home.git("clone", "-q", origin, home.root / name)
    teammate = Teammate(home, home.root / name, home.root / f"{name}-store/mem.db")
    if opt_in:
        teammate.mem.sync_init()
    return teammate
