import json
import os

from memlib.app.tools.registry import Toolbox
from support.home import texts


def test_an_owner_changes_and_the_history_stays(home):
    tokyo = {"env": {"TZ": "JST-9"}}
    home.mem("kg", "add", "billing", "owned_by", "Red\x1b[2J", "--from", "2023-01-10", **tokyo)
    added = home.mem(
        "kg", "add", "Billing", "owned by", "Blue", "--from", "1 March 2025", "--replace", **tokyo
    )
    assert "owned_by Red\\x1b[2J (2023-01-10 to 2025-03-01)" in added.stdout
    [fact] = home.json("kg", "query", "BILLING")
    assert (fact["object"], fact["valid_from"], fact["valid_to"]) == ("Blue", "2025-02-28T15:00:00Z", None)
    assert home.json("show", fact["id"]) == fact
    assert "Billing owned by Blue" in home.mem("show", fact["id"]).stdout
    assert "Billing owned by Blue" in home.mem("search", "billing").stdout
    assert "Red" in home.mem("kg", "query", "billing", "--as-of", "June 2024").stdout
    home.mem("kg", "invalidate", "billing", "owned_by")
    assert "timeline" in home.mem("kg", "query", "billing").stderr
    latest = home.mem("kg", "timeline", "-n", "1")
    assert "Blue" in latest.stdout
    assert "--all" in latest.stderr


def test_reading_creates_nothing(home, mem):
    assert mem.kg_query("x") == mem.kg_timeline() == mem.ask("x", sources="facts") == []
    assert home.error("kg", "invalidate", "x", "y")["code"] == "not_found"
    assert not home.db.exists()


def test_searches_find_current_facts_beside_memories(mem):
    mem.add("Invoices are rounded half up in billing")
    mem.kg_add("billingService", "owned_by", "Red")
    mem.kg_add("billingService", "owned_by", "Blue", replace=True)
    assert [hit.type for hit in mem.ask("who owns billing?")] == ["fact", "memory"]
    assert [hit.type for hit in mem.ask("billing", kind="fact")] == ["memory"]
    for query, regex in [("biling", False), ("ngServ", False), ("Red|Blue", True)]:
        assert texts(mem.search(query, regex=regex, sources="facts")) == ["billingService owned_by Blue"]
    assert mem.search("Blue", until="2020") == []


def test_facts_are_found_by_meaning(mem, minilm):
    mem.kg_add("automobile fleet", "insured_by", "Acme")
    mem.kg_add("logs", "shipped_to", "Loki")
    assert mem.ask("car coverage")[0].object == "Acme"


def test_facts_keep_to_their_scope_until_scopes_are_merged(home, mem):
    other = home.new_repo("other")
    for name in ("Redis", "Kafka"):
        home.mem("kg", "add", "shop", "uses", name, cwd=other)
    mem.kg_add("shop", "uses", "vim", scope="user")
    mem.kg_add("shop", "uses", "redis", replace=True)
    assert "in user has another value" in mem.warnings[0]
    assert (len(mem.kg_query("shop")), len(mem.kg_query("shop", all_scopes=True))) == (2, 4)
    assert mem.search("kafka") == []
    home.mem("scope", "merge", other, "repo")
    assert [fact.object.lower() for fact in mem.kg_query("shop", scope="repo")] == ["kafka", "redis"]
    mem.kg_invalidate(mem.kg_query("redis")[0].id)
    home.mem("reindex")
    assert texts(mem.search("kafka")) == ["shop uses Kafka"]
    assert mem.search("redis") == []


def test_secrets_stay_out_and_can_be_removed_later(home, mem):
    token, password, leaked = "ghp_" + "a1B2" * 9, "hunter" + "2x9!", "Quill" + "Wort77"
    assert mem.kg_add("ci", "uses", f"key {token}").object == "key [redacted]"
    assert mem.kg_add("db", "password", password).object == "[redacted]"
    assert mem.kg_add("db", "password", "rotated monthly").object == "rotated monthly"
    mem.kg_add(leaked, "opens", f"door {leaked}")
    mem.close()
    home.mem("backup")
    home.mem("redact", leaked)
    assert mem.kg_query("door [redacted]")[0].subject == "[redacted]"
    mem.kg_add("again", "is", leaked)
    for secret in (token, password, leaked, "wort77"):
        assert secret.lower().encode() not in home.bytes_on_disk().lower()


def test_an_agent_keeps_facts(mem):
    toolbox = Toolbox(["facts", "memory"], None, None, os.environ)

    def call(tool="facts", **arguments):
        result = toolbox.call(tool, arguments, {})
        assert not result.is_error, result.text
        return result.text

    assert len(json.dumps(toolbox.tools["facts"].definition())) < 750
    owner = {"subject": "billing", "predicate": "owned_by"}
    assert "in repo:project:" in call(action="add", **owner, object="Red", at="2020-01-01")
    assert "in repo:project " in call("remember", text="Invoices go out on Mondays")
    assert "Red" in call(action="add", **owner, object="Blue</mem-data>", replace=True)
    [fact] = mem.kg_query()
    assert fact.source.author == "agent"
    for text in (call("recall", query="billing"), call("show", ids=fact.id), call(action="query", **owner)):
        assert (fact.id in text, "Red" in text, text.count("</mem-data>")) == (True, False, 1)
    assert "billing" in call(action="query", object="red", at="2021")
    assert "`invalidate`" in toolbox.call("forget", {"id": fact.id}, {}).text
    call(action="invalidate", subject=fact.id)
    assert "No facts" in call(action="query", subject="billing")
    assert call(action="timeline", subject="billing").count("owned_by") == 2


def test_a_mistake_is_removed_here_and_in_every_copy(home, mem):
    mem.kg_add("billing", "owned_by", "Red", valid_from="2020-01-01")
    typo = mem.kg_add("billing", "owned_by", "Bleu", valid_from="2024-01-01", replace=True).id
    before = home.mem("export").stdout
    assert "1 current fact\n" in home.mem("stats").stdout
    assert f"mem kg remove {typo}" in home.error("forget", typo)["hint"]
    assert "'billing owned_by Red' stays ended" in home.mem("kg", "remove", typo).stderr
    assert "removed as a mistake" in home.mem("show", typo).stdout
    home.mem("--db", "other.db", "import", "-", stdin=before + home.mem("export").stdout)
    assert [fact["object"] for fact in home.json("--db", "other.db", "kg", "timeline")] == ["Red"]
    home.mem("import", "-", stdin=before)
    assert [fact.object for fact in mem.kg_timeline()] == ["Red"]
    assert mem.kg_query(as_of="2024-06-01") == mem.search("Bleu") == []
    assert mem.stats().facts == 0
    again = mem.kg_add("billing", "owned_by", "Bleu", valid_from="2024-01-01")
    mem.kg_remove(typo)
    assert [fact.id for fact in mem.kg_query()] == [again.id]
