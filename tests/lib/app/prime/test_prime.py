import json
from contextlib import closing

import pytest

from memlib.app.prime.run import prime
from memlib.app.prime.store import keep
from memlib.app.prime.survey import Finding
from memlib.memories.anchors.about import memories_about
from support.claude_log import ClaudeLog
from support.home import workspace_in

SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\n[tool.pytest.ini_options]\n[tool.ruff]\n',
    "uv.lock": "version = 1\n",
    "src/shop/__init__.py": "def total():\n    return 1\n",
    "tests/test_shop.py": "def test_total():\n    pass\n",
    "docs/index.md": "# Shop\n",
}
SCRIPTS = json.dumps({"scripts": {"test": "vitest", "build": "tsc"}})


@pytest.fixture
def primed(home):
    """Writes files, primes, and returns the facts by topic."""

    def run(files=()):
        for name, text in dict(files).items():
            (home.repo / name).parent.mkdir(parents=True, exist_ok=True)
            (home.repo / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        with closing(workspace_in(home.repo)) as workspace:
            facts = prime(workspace).facts
            run.warnings = workspace.warnings
        return {fact.topic: fact for fact in facts}

    return run


def outcomes(facts):
    return {fact.outcome for fact in facts.values()}


def test_a_new_project_gets_an_index_its_sessions_and_its_basics(home, mem, primed):
    ClaudeLog(home).says("Why is the total one?")
    ClaudeLog(home, "other", home.new_repo("other")).says("Unrelated")

    primed(SHOP)

    assert {memory.text for memory in mem.list()} == {
        "Python, from the project's root: install with `uv sync`; test with `uv run pytest`;"
        " lint with `uv run ruff check`.",
    }
    assert [session.id for session in mem.session_list(all_scopes=True)] == ["s1"]


@pytest.mark.parametrize(
    ("files", "topic", "said"),
    [
        ({"package.json": SCRIPTS}, "node", "build with `npm run build`; test with `npm test`."),
        ({"package.json": SCRIPTS, "bun.lock": "{}"}, "node", "`bun run test`"),
        ({"package.json": "\ufeff" + SCRIPTS + "\r\n", "yarn.lock": "#"}, "node", "`yarn test`"),
        ({"web/package.json": SCRIPTS, "web/app.ts": "let a"}, "web/node", "in web/: build"),
        ({"go.mod": "module a\n"}, "go", "`go test ./...`"),
        ({"Cargo.toml": '[workspace]\nmembers = ["a"]\n'}, "cargo", "`cargo test --workspace`"),
        ({"Gemfile": "#", ".rspec": "#", ".rubocop.yml": "#"}, "ruby", "`bundle exec rspec`; lint"),
        ({"Gemfile": "#", "Rakefile": "task :test do\nend\n"}, "ruby", "`bundle exec rake test`"),
        ({"Gemfile": "#", "Rakefile": "Rake::TestTask.new do |t|\nend\n"}, "ruby", "`bundle exec rake test`"),
        ({"Gemfile": "#", "bin/rails": "#", "test/test_helper.rb": "#"}, "ruby", "`bin/rails test`"),
        ({"composer.json": SCRIPTS, "phpunit.xml": "<a/>"}, "php", "test with `composer test`."),
        ({"composer.json": "{}", "phpunit.xml.dist": "<a/>"}, "php", "`vendor/bin/phpunit`"),
        ({"Package.swift": '.testTarget(name: "A")'}, "swift", "`swift test`"),
        ({"Shop.sln": "Shop.Tests.csproj", "old/Old.sln": "#"}, "dotnet", "`dotnet test`"),
        ({"pom.xml": "<project/>", "mvnw": "#"}, "maven", "`./mvnw test`"),
        ({"build.gradle.kts": "plugins {}"}, "gradle", "`gradle test`"),
        ({"CMakeLists.txt": "PROJECT(a)\r\ninclude(CTest)\r\n"}, "cmake", "`ctest --test-dir build`"),
        ({"meson.build": "project('a')"}, "meson", "`meson test -C build`"),
        ({"configure.ac": "AC_INIT", "Makefile.am": "#"}, "autotools", "`autoreconf -i && "),
        ({"Makefile": "build := x\nlint test: a\n\ttrue\n"}, "make", ": test with `make test`; lint"),
        ({"requirements.txt": "django", "manage.py": "import django"}, "python", "`python manage.py test`"),
    ],
)
def test_common_set_ups(primed, files, topic, said):
    assert said in primed(files)[topic].text


def test_how_to_install_is_no_fact_by_itself(primed):
    assert primed({"requirements.txt": "requests\n"}) == {}


def test_what_is_not_certain_is_not_saved(primed):
    placeholder = json.dumps({"scripts": {"test": 'echo "Error: no test specified" && exit 1'}})
    assert primed({"package.json": placeholder, "Cargo.toml": "[", "pyproject.toml": "tool = 3"}) == {}
    rakefile = "Rake::TestTask.new(:unit)\ntask :test_all\n"
    assert primed({"Gemfile": "#", "Rakefile": rakefile, "A.sln": "Tests.csproj", "B.sln": "#"}) == {}


def test_everyday_edits_leave_the_facts_fresh_and_single(mem, primed):
    primed(SHOP)
    before = mem.list()

    again = primed({"pyproject.toml": SHOP["pyproject.toml"] + "fix = true\n", "src/shop/cart.py": "a = 1"})

    assert outcomes(again) == {"unchanged"}
    assert mem.list() == before
    assert {anchor.status for memory in before for anchor in memory.about} == {"fresh"}
    with closing(workspace_in()) as workspace:
        assert memories_about(workspace, "src/shop/cart.py") == []


def test_facts_follow_the_project(home, mem, primed):
    first = primed(SHOP)
    mem.edit(first["python"].id, pin=True)
    (home.repo / "uv.lock").unlink()

    second = primed()

    assert second["python"].outcome == "updated"
    assert "`pip install -e .`" in mem.show(first["python"].id).text
    assert mem.show(first["python"].id).pinned

    (home.repo / "pyproject.toml").unlink()
    assert primed()["python"].outcome == "retired"
    assert mem.show(first["python"].id).state == "forgotten"
    assert primed(SHOP)["python"].id == first["python"].id
    assert len(mem.list()) == len(mem.list(state="all")) == 1


@pytest.mark.parametrize("files", [SHOP, {"pyproject.toml": "<<<<<<< HEAD\n"}])
def test_facts_that_a_listing_shows_are_retired(home, mem, primed, files):
    earlier = [
        Finding("languages", "fact", "This project is written mainly in Python.", []),
        Finding("layout", "fact", "Project layout: scripts in scripts/.", []),
    ]
    with closing(workspace_in(home.repo)) as workspace:
        keep(workspace, str(home.repo), earlier, retire=True)

    facts = primed(files)

    assert facts["languages"].outcome == facts["layout"].outcome == "retired"
    assert mem.list(kind="fact") == []
    assert not {"languages", "layout"} & primed().keys()


def test_a_broken_build_file_loses_no_fact(mem, primed):
    fact = primed(SHOP)["python"]

    primed({"pyproject.toml": "<<<<<<< HEAD\n"})

    assert "pyproject.toml" in primed.warnings[0]
    assert fact.text in [memory.text for memory in mem.list()]


def test_the_user_has_the_last_word(home, mem, primed):
    first = primed(SHOP | {"package.json": SCRIPTS, "Makefile": "test:\n"})
    mem.edit(first["python"].id, "Test with `./check`.")
    mem.forget(first["node"].id)
    mem.purge(first["make"].id)
    (home.repo / "uv.lock").unlink()

    assert outcomes(primed({"lib/a.go": "package a"})) == {"yours"}
    assert [memory.text for memory in mem.list()] == ["Test with `./check`."]


def test_a_fact_from_another_machine_is_not_doubled(mem, primed):
    theirs = mem.add("Python: test with `tox`.", tags=["prime", "prime:python"])
    assert primed(SHOP)["python"].id == theirs.id


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_instructions_are_not_repeated(primed, encoding):
    told = "A python shop. Tests are in tests/.\r\n\r\n@docs/dev.md\r\n".encode(encoding)

    facts = primed(SHOP | {"CLAUDE.md": told, "docs/dev.md": "Run `pytest  -x`."})

    assert (
        facts["python"].text
        == "Python, from the project's root: install with `uv sync`; lint with `uv run ruff check`."
    )
    assert primed({"docs/dev.md": "Run `pytest -x`, then `make  lint`."})["python"].outcome == "retired"


def test_a_fact_retires_when_the_instructions_take_it_over(mem, primed):
    primed({"package.json": SCRIPTS})
    assert outcomes(primed({"AGENTS.md": "npm run test\nnpm run build"})) == {"retired"}
    assert mem.list() == []
