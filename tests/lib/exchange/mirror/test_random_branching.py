"""Two clones branch, correct, confirm, visit and merge at random. The code itself says what must be seen."""

import random
import re

import pytest

from support.team import Teammate, join

LINES = 9  # far enough apart for git to merge changes to them
MERGES = ("merge", "squash", "rebase")


class Story:
    def __init__(self, home, seed, *, shared):
        self.home, self.random, self.shared, self.count = home, random.Random(seed), shared, 100
        first = join(home, "one", opt_in=shared)
        body = "".join(f"    step{n} = 0\n" for n in range(LINES))
        (first.root / "billing.py").write_text(f"def total(price):\n{body}    return price * 100\n")
        (first.root / "timeout.txt").write_text("100")
        self.rate = first.mem.add("Totals are 100 times the price", about="billing.py::total").id
        self.timeout = first.mem.add("The timeout is 100").id
        if shared:
            first.mem.share(self.rate, self.timeout)
        first.commit()
        first.git("push", "-q", "origin", "main")
        second = join(home, "two", opt_in=shared)
        self.clones = [first, second if shared else Teammate(home, second.root, first.db)]
        self.open, self.written, self.with_own_timeout = [], {each.db: set() for each in self.clones}, set()

    def number(self):
        self.count += 1
        return self.count

    def go(self, clone, branch, start=None):
        clone.git("fetch", "-qp")
        clone.git("checkout", "-qB", branch, f"origin/{start or branch}")
        self.check(clone, branch)

    def check(self, clone, branch):
        if self.shared:
            done = clone.mem.sync_init()
            assert done.problems == done.forgotten == []
        rate = re.search(r"price \* (\d+)", (clone.root / "billing.py").read_text())[1]
        seen = {memory.id: memory.text for memory in clone.mem.list()}
        assert seen[self.rate] == f"Totals are {rate} times the price"
        assert len(clone.mem.list()) == 2
        assert [hit.text for hit in clone.mem.search("totals price")] == [seen[self.rate]]
        if branch == "main" or branch in self.with_own_timeout:
            assert seen[self.timeout] == f"The timeout is {(clone.root / 'timeout.txt').read_text()}"

    def change_code(self, clone, pattern, new):
        path = clone.root / "billing.py"
        path.write_text(re.sub(pattern, new, path.read_text()))

    def work(self, clone, branch):
        number, deed = self.number(), self.random.choice(("correct", "correct", "confirm", "drift", "reword"))
        if deed == "correct":
            self.change_code(clone, r"price \* \d+", f"price * {number}")
            text = clone.mem.edit(self.rate, f"Totals are {number} times the price").text
            self.written[clone.db].add(text)
        elif deed == "reword" and self.shared:
            file = clone.file(self.timeout)
            file.write_text(re.sub(r"timeout is \d+", f"timeout is {number}", file.read_text()))
            (clone.root / "timeout.txt").write_text(str(number))
            self.with_own_timeout.add(branch)
        else:
            line = self.random.randrange(0, LINES - 2, 2)
            self.change_code(clone, rf"step{line} = \d+", f"step{line} = {number}")
            if deed == "confirm":
                clone.mem.confirm(self.rate)
        if deed in ("correct", "confirm"):
            assert clone.mem.show(self.rate).about[0].status == "fresh"
            if self.shared:
                clone.mem.share(self.rate)
        clone.commit()
        clone.git("push", "-qf", "origin", branch)
        self.check(clone, branch)

    def merge(self, clone, branch):
        """One whose code conflicts is rejected."""
        way = self.random.choice(MERGES)
        self.go(clone, "main")
        commands = {
            "merge": ["merge", "--no-ff", "--no-edit", f"origin/{branch}"],
            "squash": ["merge", "--squash", f"origin/{branch}"],
            "rebase": ["cherry-pick", "--keep-redundant-commits", f"main..origin/{branch}"],
        }
        merging = self.home.run("git", *commands[way], cwd=clone.root, status=None)
        if merging.returncode:
            conflicts = clone.git("diff", "--name-only", "--diff-filter=U").split()
            assert {"billing.py", "timeout.txt"} & set(conflicts), conflicts
            clone.git("cherry-pick", "--quit")
            clone.git("reset", "-q", "--hard", "origin/main")
        else:
            clone.commit()
            clone.git("push", "-q", "origin", "main")
        self.open.remove(branch)
        clone.git("push", "-q", "origin", f":{branch}")
        self.check(clone, "main")

    def step(self):
        clone = self.random.choice(self.clones)
        deed = (
            self.random.choice(("branch", "branch", "work", "visit", "merge", "merge"))
            if self.open
            else "branch"
        )
        if deed == "branch":
            self.open.append(branch := f"topic-{self.number()}")
            self.go(clone, branch, start="main")
            self.work(clone, branch)
        elif deed == "merge":
            self.merge(clone, self.random.choice(self.open))
        else:
            self.go(clone, branch := self.random.choice([*self.open, "main"]))
            if deed == "work":
                self.work(clone, branch)


@pytest.mark.parametrize(("seed", "shared"), [(1, True), (2, True), (3, False)])
def test_every_checkout_sees_the_revision_that_fits_it_and_none_is_lost(home, seed, shared):
    story = Story(home, seed, shared=shared)
    for _ in range(14):
        story.step()
    for clone in story.clones:
        for branch in [*story.open, "main"]:
            story.go(clone, branch)
        assert story.written[clone.db] <= {revision.text for revision in clone.mem.history(story.rate)}
        if shared:
            assert [path for path in clone.sync().written if path.endswith(".md")] == []
