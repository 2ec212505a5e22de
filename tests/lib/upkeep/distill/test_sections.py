NOTES = """# Session notes

## Summary
Moved to pnpm.

- CI is green.

## Conventions:
- Use pnpm,
  never npm.
  - Also in Docker.
* Name tests by behaviour.

## Open questions
- Is yarn needed?

## **Decisions**
### Storage
1. SQLite, as it needs no server.

## Gotchas
Clear the cache first:

```sh
# Decisions
- rm -r cache
```

The proxy drops websockets.

## Preferences
- None.
"""


def test_each_item_becomes_a_memory_once(home):
    assert "Open questions" in home.mem("add", "--sections", "-", "--tag", "x", stdin=NOTES).stderr
    again = home.json("add", "--sections", "-", stdin=NOTES)
    assert [(each["kind"], each["text"]) for each in again] == [
        ("fact", "Moved to pnpm.\n\n- CI is green."),
        ("convention", "Use pnpm,\nnever npm.\n- Also in Docker."),
        ("convention", "Name tests by behaviour."),
        ("decision", "Storage: SQLite, as it needs no server."),
        ("lesson", "Clear the cache first:\n\n```sh\n# Decisions\n- rm -r cache\n```"),
        ("lesson", "The proxy drops websockets."),
    ]
    assert all(each["existing"] for each in again)
    assert [each["tags"] for each in again[:2]] == [["x", "summary"], ["x"]]


def test_what_cannot_be_split_is_refused(home):
    assert "## Gotchas" in home.error("add", "--sections", "-", stdin="Just text")["hint"]
    assert home.error("add", "--sections", "-", "--kind", "fact", stdin=NOTES, status=2)["code"] == "usage"
    assert not home.db.exists()
