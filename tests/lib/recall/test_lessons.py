from contextlib import closing
from statistics import mean

import pytest

from bench.learning import ROUNDS, injected, simulate
from memlib.base.ids import text_key
from memlib.embed.embedder import optional_embedder
from memlib.hosts.actions import Action
from memlib.memories import reads, triggers
from memlib.memories.trigger_words import key_words
from memlib.recall import situations
from memlib.recall.lessons import lessons_for
from memlib.recall.prompts import parts_of
from support.home import jsonl, workspace_in
from support.hooks import Session, context_of


def fired(home, *, edit=None, read=None, run="", output=""):
    kind, path = ("edit", edit) if edit else ("read", read) if read else ("shell", None)
    paths = [str(home.repo / path)] if path else []
    action = Action(kind=kind, tool=kind, cwd=str(home.repo), paths=paths, content="", command=run)
    with closing(workspace_in(home.repo)) as workspace:
        return [lesson.id for lesson in lessons_for(workspace, action, output)]


@pytest.mark.parametrize(
    ("when", "call", "other"),
    [
        ("file:migrations/*.sql", {"edit": "db/migrations/1.sql"}, {"edit": "db/seed.sql"}),
        ("File: vendor/", {"read": "vendor/a/b.go"}, {"read": "vendors.go"}),
        ("editing package.json", {"edit": "web/package.json"}, {"edit": "package/a.json"}),
        ("editing migrations", {"edit": "app/migration/2.py"}, {"run": "make migrations"}),
        ("*.proto", {"edit": "api/a.proto"}, {"edit": "proto/a.go"}),
        ("command:git push", {"run": "make && sudo git -C x push"}, {"run": "echo 'git push' > notes"}),
        ("running npm install", {"run": "npm install left-pad"}, {"run": "git commit -m 'npm install'"}),
        ("before `terraform apply`", {"run": "terraform apply -auto-approve"}, {"run": "terraform plan"}),
        ("deploying", {"run": "./deploy.sh"}, {"run": "cat deploy.sh"}),
        ("error:address already in use", {"output": "bind: Address  already in use"}, {"output": "in use"}),
        (
            "pytest fails with ModuleNotFoundError",
            {"run": "pytest -q", "output": "E ModuleNotFoundError: No module named 'x'\n1 failed"},
            {"run": "pytest -q", "output": "E KeyError: 'x'\n1 failed"},
        ),
    ],
)
def test_a_lesson_fires_on_its_file_command_or_error(home, mem, when, call, other):
    lesson = mem.add("Take care", kind="lesson", when=when)
    mem.add("Not a lesson", kind="prediction", when=when)
    assert (fired(home, **call), fired(home, **other)) == ([lesson.id], [])
    mem.forget(lesson.id)
    assert fired(home, **call) == []


def test_a_lesson_comes_once_after_a_tool_and_irrelevant_spares_only_that_file(home, mem):
    lesson = mem.add("Add a down step", kind="lesson", when="file:migrations/")

    def edit(session, name):
        call = {"tool_name": "Edit", "tool_input": {"file_path": str(home.repo / "migrations" / name)}}
        return context_of(session.send("PostToolUse", **call))

    session = Session(home)
    assert f"[{lesson.id}] (lesson, confidence 0.50 from 0, weak" in edit(session, "README.md")
    assert not edit(session, "1.sql")
    home.mem("feedback", lesson.id, "irrelevant")
    assert fired(home, edit="migrations/README.md") == []
    assert fired(home, edit="migrations/1.sql") == [lesson.id]


def test_an_error_after_a_tool_brings_its_lesson(home, mem):
    lesson = mem.add("Start the database first", kind="lesson", when="error:ECONNREFUSED")
    call = {"tool_name": "Bash", "tool_input": {"command": "npm test"}}
    reply = Session(home).send("PostToolUse", **call, tool_response={"stdout": "", "stderr": "ECONNREFUSED"})
    assert lesson.id in context_of(reply)
    assert fired(home, run="mem list", output=home.mem("show", lesson.id).stdout) == []


def test_a_prediction_fires_by_the_meaning_of_its_trigger(each_model, home, mem):
    home.mem(
        "import",
        "-",
        stdin=jsonl(
            [{"text": "Wants one at a time", "kind": "prediction", "when": ["upgrading dependencies"]}]
        ),
    )
    home.mem("embed")
    paraphrase = "update the packages that we depend on"
    assert key_words(paraphrase).isdisjoint(key_words("upgrading dependencies"))
    assert "one at a time" in injected(home, paraphrase)
    assert not injected(home, "why is the login form losing focus?")


def test_among_many_plain_triggers_a_loose_fit_is_not_enough(home, mem):
    loose = mem.add("Take care", kind="lesson", when="zanzibar quillwort marmalade")
    exact = mem.add("Start it first", kind="lesson", when="error:quillwort jam")
    habit = mem.add("Wants it short", kind="prediction", when="zanzibar quillwort marmalade")
    prompt = (
        "could someone please tidy the gardening leaflet's paragraph on quillwort jam from sunny zanzibar"
    )

    def fired_by(prompt):
        with closing(workspace_in(home.repo)) as workspace:
            candidates = triggers.of_memories(workspace.db, "1", {})
            fits = situations.fits(candidates, [], prompt, parts_of(prompt), None, {})
            rows = [fit.trigger.row for fit in fits if fit.margin >= 0]
            return {each.id for each in reads.by_rows(workspace, rows).values()}

    assert fired_by(prompt) == {loose.id, exact.id, habit.id}
    mem.add("Other matters", kind="lesson", when=[f"subject{number}" for number in range(40)])
    assert fired_by(prompt) == {exact.id, habit.id}
    assert loose.id in fired_by("order quillwort marmalade from zanzibar")


def test_a_prediction_says_how_far_to_trust_it(home, mem):
    yes = mem.add("Wants commits squashed", kind="prediction", when="merging a branch")
    prompt = "merge this branch"
    assert "confidence 0.50 from 0, weak: ask the user" in injected(home, prompt)
    assert not injected(home, "how many commits were squashed?")
    for _ in range(3):
        mem.feedback(yes.id, "up")
    assert "from 3, strong: follow it silently" in injected(home, prompt)
    no = mem.add("Never wants commits squashed", kind="prediction", when="merging a branch")
    assert f"conflicts with {no.id}: ask the user" in injected(home, prompt)
    for _ in range(3):
        mem.feedback(no.id, "down")
    assert no.id not in injected(home, prompt)


def test_irrelevant_narrows_a_trigger_and_up_widens_it_again(home, mem):
    habit = mem.add("Take a backup first", kind="behavior", when="deploying")
    assert habit.id in injected(home, "deploy the marketing brochure")
    mem.feedback(habit.id, "irrelevant")
    assert not injected(home, "please deploy that marketing brochure again")
    assert habit.id in injected(home, "deploy the billing service")
    assert b"brochure" not in home.bytes_on_disk()
    mem.feedback(habit.id, "up", here="deploy the marketing brochure")
    assert habit.id in injected(home, "deploy the marketing brochure")


def test_purge_and_redact_reach_triggers_and_their_vectors(minilm, home, mem):
    whens = ["calling zanzibar", "calling quillwort", "deploying"]
    purged = mem.add("one", when=[whens[0], whens[2]])
    mem.add("two", when=whens[1:])
    mem.purge(purged.id)
    home.mem("redact", "quillwort")
    with closing(workspace_in(home.repo)) as workspace, optional_embedder(workspace) as embedder:
        assert list(embedder.vectors.get([text_key(when) for when in whens])) == [text_key("deploying")]
    assert b"zanzibar" not in home.bytes_on_disk()
    assert b"quillwort" not in home.bytes_on_disk()


def test_a_user_is_predicted_better_over_time_and_a_change_of_mind_is_followed(home):
    topics = ("deploying", "logging", "refactoring", "benchmarking", "translating")
    shares = simulate(home, [{"when": each, "fires": [f"help with {each}"]} for each in topics], seed=0)
    assert shares[0] <= 0.6
    assert mean(shares[ROUNDS - 4 : ROUNDS]) >= 0.9
    assert shares[ROUNDS] <= 0.2
    assert mean(shares[-4:]) >= 0.9
