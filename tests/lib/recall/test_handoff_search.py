from memlib.recall import handoff_search
from support.mcp_client import connect


def test_a_handoff_is_found_and_shown_with_what_became_of_it(home, mem):
    old = mem.handoff(goal="Retry failed webhooks", decisions=["Cap maxAttempts at 5"], next=["Add jitter"])
    new = mem.handoff(goal="Translate the invoices")
    [hit] = mem.ask("what did we decide about max attempts for webhooks?")
    assert (hit.type, hit.id, hit.status, hit.next) == ("handoff", old.id, "replaced", ["Add jitter"])
    assert f"{new.id}  handoff  open" in home.mem("search", "invoices", "--in", "handoffs").stdout
    assert home.json("show", old.id)["decisions"] == ["Cap maxAttempts at 5"]
    assert "- Add jitter" in home.mem("show", old.id).stdout
    with connect(home) as client:
        assert f"[{old.id}] (handoff" in client.call("recall", query="jitter")
        assert "Retry failed webhooks" in client.call("show", ids=old.id)


def test_filters_and_redaction_reach_handoffs(home, mem):
    home.mem("session", "handoff", "--goal", "Move the zanzibar cluster", cwd=home.new_repo("other"))
    assert mem.search("zanzibar") == []
    assert len(mem.search("zanzibar", all_scopes=True)) == 1
    assert mem.search("zanzibar", all_scopes=True, until="2001-01-01") == []
    home.mem("redact", "zanzibar")
    assert mem.search("zanzibar", all_scopes=True) == []


def test_an_old_handoff_is_found_behind_many_newer_ones(mem):
    old = mem.handoff(goal="Retry failed webhooks")
    for number in range(handoff_search.CANDIDATES):
        mem.handoff(goal=f"Retry step {number}")
    assert mem.ask("retrying a webhook")[0].id == old.id
    assert [hit.id for hit in mem.search("web.ooks", regex=True)] == [old.id]
