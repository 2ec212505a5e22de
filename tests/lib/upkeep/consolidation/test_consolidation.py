import json
from contextlib import closing

import pytest

import memlib
from memlib.app.api.mem import Mem
from memlib.app.worker import run_slice
from memlib.store import jobs
from memlib.upkeep.consolidation.requests import request_consolidation
from memlib.upkeep.consolidation.wording import joined
from support.distilling import Endpoint, configure
from support.home import texts, workspace_in
from support.hooks import Session

OLD = "Install the frontend packages with pnpm from the workspace root."
NEW = "Install the frontend packages with pnpm from the workspace root, for speed."
BOTH = f"{OLD}\n{NEW}"
WORDED = "For speed, install frontend packages with pnpm from the workspace root."
SEEDS = [
    "Load the seed data into the staging database by hand.",
    "Load seed data into the staging database by hand",
]


def same(text=WORDED):
    return json.dumps({"same": True, "text": text})


def active(mem):
    return sorted(memory.text for memory in mem.list())


@pytest.fixture
def twins(mem):
    return [mem.add(OLD).id, mem.add(NEW).id]


@pytest.fixture
def agent(home):
    workspace = workspace_in(home.repo)
    workspace.author, workspace.session = "agent", "earlier"
    with Mem(workspace) as opened:
        yield opened


@pytest.fixture
def model(home):
    with Endpoint() as endpoint:
        endpoint.answers = [same()]
        endpoint.configure = lambda **more: configure(home, provider="openai", url=endpoint.url, **more)
        endpoint.configure()
        yield endpoint


def work(home):
    with closing(workspace_in(home.repo)) as workspace:
        while run_slice(workspace):
            pass
        return [job.error for job in jobs.all_jobs(workspace.db)]


def run_unasked(home):
    with closing(workspace_in(home.repo)) as workspace:
        request_consolidation(workspace)
    return work(home)


def test_a_user_looks_merges_and_undoes(home, mem, twins):
    assert "Would merge 2 memories into 1" in home.mem("consolidate", "--dry-run").stdout
    assert active(mem) == sorted([OLD, NEW])

    done = home.json("consolidate")
    [merge] = done["merges"]
    assert active(mem) == [BOTH]
    assert {(link.to, link.kind) for link in mem.graph(merge["id"]).links} == {
        (each, kind) for each in twins for kind in ("derived_from", "supersedes")
    }
    with memlib.open(home.repo, done["backup"]) as before:
        assert active(before) == sorted([OLD, NEW])

    assert "Undid" in home.mem("consolidate", "--undo", merge["id"]).stdout
    assert active(mem) == sorted([OLD, NEW])
    assert "nothing to merge" in home.mem("consolidate").stdout
    mem.edit(twins[0], OLD.replace("root", "root folder"))
    assert len(mem.consolidate().merges) == 1


def test_an_empty_home_stays_empty(home, mem):
    assert mem.consolidate().merges == []
    assert not list(home.root.rglob("*.db"))


def test_a_paraphrase_is_found_by_its_meaning(minilm, mem):
    said = ["The user prefers tabs for indentation.", "The user likes to indent with tabs."]
    for text in [*said, "Invoices are sent by the billing worker."]:
        mem.add(text)
    assert [merge.text for merge in mem.consolidate().merges] == ["\n".join(said)]


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        ("Run the linter first.", "run `linter` first", "run `linter` first"),
        ("Use pnpm. It is faster.", "Use pnpm", "Use pnpm. It is faster."),
        ("Prices are always whole cents", "Prices are whole cents.", "Prices are always whole cents"),
        ("Use pnpm", "Always use pnpm", "Always use pnpm"),
        ("CI is not green.", "CI is not always green", None),
        ("Pass --color auto.", "Pass --color always auto", None),
        ("Use pnpm", "Use pnpm in CI", "Use pnpm.\nUse pnpm in CI"),
        ("Run ./lint.sh", "Run ./lint.sh in CI", None),
        ("Pass -f to it.", "Pass -F to it.", None),
        ("a:\n  b: c\n  d: e", "a:\n  b: c\nd: e", None),
    ],
)
def test_without_a_model_only_a_full_repeat_is_dropped(first, second, merged):
    assert joined([first, second]) == (merged or f"{first}\n{second}")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (OLD.replace("Install", "Never install"), {}),
        (OLD.replace("pnpm", "pnpm 9"), {}),
        (NEW, {"scope": "user"}),
        (NEW, {"branch": "topic"}),
        (NEW, {"expires": "2999-01-01"}),
        (NEW, {"kind": "prediction"}),
        (NEW, {"kind": "domain"}),
    ],
)
def test_what_differs_is_never_merged_or_sent(model, mem, text, options):
    mem.add(OLD)
    mem.add(text, **options)
    assert mem.consolidate(all_scopes=True).merges == model.requests == []


def test_labels_links_and_confidence_are_carried_over(home, mem):
    for name in ("a.txt", "b.txt"):
        (home.repo / name).write_text(name)
    old = mem.add(OLD, tags="js", when="installing", about="a.txt", pin=True, kind="convention").id
    new = mem.add(NEW, tags="tools", when="npm fails", about="b.txt").id
    other = mem.add("The lock file is committed.").id
    mem.link(other, old, "supports")
    for each in (old, old, new):
        mem.feedback(each, "up")
    (home.repo / "a.txt").write_text("changed since")

    merged = mem.show(mem.consolidate().merges[0].id)
    assert (merged.tags, merged.when) == (["js", "tools"], ["installing", "npm fails"])
    assert {each.target: each.status for each in merged.about} == {"a.txt": "changed", "b.txt": "fresh"}
    assert (merged.pinned, merged.kind, merged.evidence) == (True, "convention", 3)
    assert merged.confidence > mem.show(old).confidence
    assert memlib.Link(from_=other, to=merged.id, kind="supports") in mem.graph(other, 1).links


def test_the_model_words_the_merge_and_a_dry_run_sends_nothing(model, mem, twins):
    assert len(mem.consolidate(dry_run=True).merges) == 1
    assert model.requests == []
    assert mem.consolidate().tokens == 3000
    assert active(mem) == [WORDED]
    assert NEW in model.prompts[0]


@pytest.mark.parametrize(
    "answer",
    [
        "Sorry!",
        same(""),
        same("Never install with pnpm."),
        same(WORDED + " Use 2."),
        same(WORDED + " See x.sh"),
    ],
)
def test_a_reply_that_changes_the_facts_is_not_used(model, mem, twins, answer):
    model.answers = [answer]
    mem.consolidate()
    assert active(mem) == [BOTH]
    assert "own words were kept" in mem.warnings[-1]


def test_a_reply_may_not_drop_a_path(model, mem):
    mem.add(OLD)
    mem.add(OLD + " (tools/js)")
    assert "tools/js" in mem.consolidate().merges[0].text


def test_what_the_model_keeps_apart_is_not_paid_for_again(model, mem, twins):
    model.answers = ['```json\n{"same": false, "text": ""}\n```']
    assert [mem.consolidate().different for _ in range(2)] == [1, 0]
    assert (len(model.requests), len(active(mem))) == (1, 2)


def test_the_daily_cap_leaves_the_rest_for_later(home, model, twins):
    model.configure(daily_tokens=100)
    done = home.mem("consolidate")
    assert "1 group left for later" in done.stdout
    assert "llm.daily_tokens" in done.stderr
    assert model.requests == []


def test_a_failing_provider_is_an_error_and_changes_nothing(home, model, mem, twins):
    model.answers = [(401, {"error": {"message": "bad key"}})]
    assert "401" in home.mem("consolidate", status=1).stderr
    assert "401" in run_unasked(home)[0]
    assert len(mem.list(state="all")) == 2


def test_an_edit_while_the_model_writes_is_not_lost(home, model, mem, twins):
    def edit_meanwhile():
        with memlib.open(home.repo) as other:
            other.edit(twins[0], "Use yarn now.")
        return same()

    model.answers = [edit_meanwhile]
    assert mem.consolidate().waiting == 1
    assert active(mem) == [NEW, "Use yarn now."]


def test_every_few_sessions_an_agents_notes_are_merged_and_a_persons_only_proposed(home, mem, agent):
    home.mem("config", "set", "consolidate.sessions", "2")
    for text in [*SEEDS, OLD]:
        agent.add(text)
    mem.add(NEW)
    first = Session(home, "s1")
    first.start()
    first.start("resume")
    work(home)
    assert len(active(mem)) == 4

    Session(home, "s2").start()
    assert work(home) == []
    assert active(mem) == sorted([SEEDS[1], OLD, NEW])
    [proposal] = mem.list(state="proposed")
    assert f"mem confirm {proposal.id}" in home.mem("consolidate").stdout
    home.mem("confirm", proposal.id)
    assert texts(home.json("search", "pnpm")) == [BOTH]


def test_a_proposal_that_was_turned_down_does_not_return(home, mem, twins):
    run_unasked(home)
    mem.forget(mem.list(state="proposed")[0].id)
    run_unasked(home)
    assert (mem.list(state="proposed"), len(active(mem))) == ([], 2)


def test_a_proposal_follows_its_sources(home, mem, twins):
    run_unasked(home)
    [outdated] = mem.list(state="proposed")
    mem.edit(twins[0], OLD.replace("root", "root folder"))
    with pytest.raises(memlib.ConflictError, match="changed since"):
        mem.confirm(outdated.id)
    run_unasked(home)
    [proposal] = mem.list(state="proposed")
    mem.edit(twins[1], pin=True)
    confirmed = mem.confirm(proposal.id)
    assert (confirmed.pinned, "root folder" in confirmed.text) == (True, True)


def test_switching_it_off_stops_what_is_queued(home, mem, twins):
    home.mem("config", "set", "consolidate.sessions", "0")
    run_unasked(home)
    assert mem.list(state="proposed") == []


def test_merges_are_undone_from_the_latest(mem, twins):
    first = mem.consolidate().merges[0].id
    mem.add(NEW.replace("speed", "speed alone"))
    second = mem.consolidate().merges[0].id
    with pytest.raises(memlib.ConflictError, match=second):
        mem.undo_merge(first)
    with pytest.raises(memlib.InvalidInputError, match="not the result of a merge"):
        mem.undo_merge(second, twins[0])
    assert len(active(mem)) == 1
    mem.undo_merge(second, first)
    assert len(active(mem)) == 3


def test_forgetting_a_session_takes_its_words_out_of_a_merge(mem, agent):
    mem.add(OLD)
    agent.add(NEW)
    mem.consolidate()
    mem.forget_session("earlier")
    assert active(mem) == [OLD]


def test_purging_a_source_says_where_its_words_live_on(mem, twins):
    merged = mem.consolidate().merges[0].id
    mem.purge(twins[0])
    assert any(merged in warning for warning in mem.warnings)


def test_the_preview_shows_a_joined_text_line_by_line(home, mem):
    mem.add(OLD)
    mem.add(NEW)
    assert f"+ (new)       {OLD}\n+             {NEW}\n" in home.mem("consolidate", "--dry-run").stdout
