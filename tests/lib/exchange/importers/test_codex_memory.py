import pytest

from support.other_stores import by_text, left, write

HANDBOOK = """\
# Task Group: shop checkout

scope: totals and refunds
applies_to: cwd={cwd}; reuse_rule=only in /this/checkout

## Task 1: mend failures of the totals, success

### rollout_summary_files

- rollout_summaries/a.md (cwd={repo}, rollout_path=/x/a.jsonl, updated_at=2025-01-02T04:04:05+01:00, thread_id=t)

### keywords

- totals, cents

## User preferences

- when reviewing, the user asked: "no emoji" -> keep replies plain [Task 1][Task 2]

## Reusable knowledge

- Prices are in cents [Task 1]
  - even in reports
- Related skill: skills/totals/SKILL.md

## Failures and how to do differently

### Builds

- The build hangs -> a stale lock -> remove it [Task 1, Task 2]

## Musings

- Perhaps

# Task Group: another project
applies_to: cwd=/no/such/folder

## Reusable knowledge
- Foreign
"""
SUMMARY = """\
v1

## User Profile
Keeps a shop.

## User preferences
- Wants small commits

## General Tips
- Search MEMORY.md first
- The shell is fish

## What's in Memory
### /work/preferences
#### 2025-01-02
- Totals: cents
"""


@pytest.mark.parametrize(
    "cwd", ["{}", "`{}`", "{}/* and its worktrees", "/gone/copy, {} (main)", "any checkout of the shop"]
)
def test_each_bullet_becomes_a_memory_of_its_project(home, mem, cwd):
    handbook = HANDBOOK.format(cwd=cwd.format(home.repo), repo=home.repo)
    files = {"MEMORY.md": handbook, "memory_summary.md": SUMMARY, "skills/totals/SKILL.md": "Add up"}
    write(home.root / ".codex/memories", files)
    foretold, moved = mem.import_from("codex", dry_run=True), mem.import_from("codex")
    assert moved == foretold.replace(dry_run=False)
    found, here = by_text(mem), mem.add("Here").scope
    assert {text: (memory.kind, memory.scope) for text, memory in found.items()} == {
        'when reviewing, the user asked: "no emoji" -> keep replies plain': ("preference", here),
        "Prices are in cents\n  - even in reports": ("fact", here),
        "The build hangs -> a stale lock -> remove it": ("lesson", here),
        "Keeps a shop.": ("fact", "user"),
        "Wants small commits": ("preference", "user"),
        "The shell is fish": ("lesson", "user"),
    }
    assert found["Prices are in cents\n  - even in reports"].created == "2025-01-02T03:04:05Z"
    assert left(moved, "does not know") == ["shop checkout: Musings"]
    assert [len(left(moved, words)) for words in ("a pointer", "skills", "/no/such/folder")] == [2, 1, 1]


def test_a_handbook_that_was_written_anew_updates_its_memories(home, mem):
    handbook = HANDBOOK.format(cwd=home.repo, repo=home.repo)
    write(home.root / ".codex/memories", {"MEMORY.md": handbook})
    mem.import_from("codex")
    before = by_text(mem)["The build hangs -> a stale lock -> remove it"]
    anew = handbook.replace("shop checkout", "payments").replace("remove it", "wait for it")
    write(home.root / ".codex/memories", {"MEMORY.md": anew.replace("[Task 1]", "[Task 3]")})
    assert mem.import_from("codex").memories.to_dict() == {"added": 0, "updated": 1, "existing": 2}
    assert mem.show(before.id).text == "The build hangs -> a stale lock -> wait for it"


def test_both_generations_are_read_and_what_they_share_comes_once(home, mem):
    later = SUMMARY.replace("fish", "zsh").replace("\n", " \r\n")
    write(
        home.root / ".codex", {"memories/memory_summary.md": SUMMARY, "memories_v2/memory_summary.md": later}
    )
    assert mem.import_from("codex").memories.to_dict() == {"added": 4, "updated": 0, "existing": 2}
    assert "The shell is zsh" in by_text(mem)
