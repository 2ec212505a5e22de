from support.home import jsonl, texts
from support.hooks import Session


def test_it_says_who_is_working_and_in_which_space(home):
    home.git("config", "user.name", "The Maintainer")
    settings = {
        "agents.reviewer.space": "audit",
        "agents.reviewer.guidance": "Never approve your own work.",
        "spaces.audit.guidance": "Cite the ledger.",
        "spaces.audit.limit": "1",
        "spaces.audit.kind": "decision",
    }
    for key, value in settings.items():
        home.mem("config", "set", key, value)
    assert "Never approve" not in home.mem("brief").stdout
    home.env["MEM_AGENT"] = "Reviewer"
    brief = home.mem("brief").stdout
    assert all(
        part in brief
        for part in ("The Maintainer", "Reviewer", "Never approve", "space:audit", "Cite the ledger")
    )

    notes = [
        {"text": "note a"},
        {"text": "note b", "kind": "decision"},
        {"text": "note c", "kind": "decision"},
    ]
    home.mem("import", "-", stdin=jsonl(notes))
    assert texts(home.json("search", "note")) == ["note c"]
    assert len(home.json("search", "note", "-n", "5", "--kind", "fact,decision")) == 3


def test_old_pins_preferences_and_proven_memories_outlast_newer_ones(home, mem):
    wanted = [
        mem.add("pinned", pin=True),
        mem.add("tabs", kind="preference", scope="user"),
        mem.add("here", branch="main"),
    ]
    wanted.append(mem.feedback(mem.add("proven").id, "up"))
    home.mem("import", "-", stdin=jsonl({"text": f"note {number}"} for number in range(200)))
    unwanted = [
        mem.add("triggered", when="deploying"),
        mem.add("over", expires="2001-01-01"),
        mem.forget(mem.add("gone").id),
    ]
    given = mem.brief().memories
    assert {memory.id for memory in wanted} <= set(given)
    assert not {memory.id for memory in unwanted} & set(given)
    assert len(given) == 14


def test_it_fits_its_budget_by_dropping_whole_items_by_rank(home, mem):
    pin = mem.add("the pinned one " * 10, pin=True)
    likes = [mem.add(f"préférence {number} " + "é" * 200, kind="preference") for number in range(40)]
    for tokens in (300, 2000):
        home.mem("config", "set", "brief.tokens", tokens)
        brief = home.json("brief")
        assert tokens / 2 < brief["tokens"] <= tokens
        assert brief["memories"][0] == pin.id
        assert [each.id for each in reversed(likes) if each.text in brief["text"]] == brief["memories"][1:]
        assert brief["text"].endswith("</mem-data>")
    home.mem("config", "set", "brief.tokens", 50_000)
    assert 8_000 < len(Session(home).start().encode()) < 10_000
