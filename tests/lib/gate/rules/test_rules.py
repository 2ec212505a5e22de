"""These commands are only parsed, never run."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import memlib

RESET = "git reset --hard"
NO_DEPLOY = '[rules.no-deploy]\ncommand = "deploy"\nmessage = "CI deploys."\n'


@pytest.fixture
def files(home):
    made = {"user": home.data / "rules.toml", "repo": home.repo / ".mem" / "rules.toml"}
    for path in made.values():
        path.parent.mkdir(exist_ok=True)
    return made


def actions(mem, *command, **edit):
    return [rule.action for rule in mem.rule_check(*command, **edit)]


def test_a_command_rule_sees_parsed_commands(mem):
    mem.rule_add("apply", "CI applies.", command=["terraform apply", "git clean -fd", "npm * --force*"])
    caught = ["cd x && sudo terraform -chdir=a apply", "git clean -d -xf", "npm i --force=true"]
    spared = ["echo terraform apply", "terraform plan", "git clean -nd", "git commit -m 'clean -fd'"]
    assert [each for each in caught + spared if actions(mem, each)] == caught


def test_a_path_rule_covers_edits_and_the_shell(mem):
    mem.rule_add("generated", "Run the generator.", path=["gen/*.py", "*.lock", "vendor/", "app/[id].ts"])
    caught = ["gen/a.py", "web/yarn.lock", "a/vendor/b/c.go", "src/../gen/a.py", "app/[id].ts"]
    spared = ["gen/sub/a.py", "src/gen/a.py", "lock.py"]
    assert [each for each in caught + spared if actions(mem, path=each)] == caught
    caught = ["echo x > uv.lock", "cd gen && sed -i s/a/b/ a.py", "cp a vendor/a", "git rm uv.lock"]
    spared = ["cat uv.lock", "cp uv.lock copy", "sed -n 1p gen/a.py > out"]
    assert [each for each in caught + spared if actions(mem, each)] == caught
    assert actions(mem, path="uv.lock", tool="Read") == []


def test_content_and_tool_rules(mem):
    mem.rule_add("debugger", "Take it out.", path="*.py", content=r"^\s*breakpoint\(", action="advise")
    mem.rule_add("secrets", "Private.", tool="read", path=".env", action="deny")
    mem.rule_add("tickets", "Ask first.", tool="mcp__jira__*")
    assert actions(mem, path="a.py", content="x = 1\n  breakpoint()") == ["advise"]
    assert actions(mem, "cat > a.py <<EOF\nbreakpoint()\nEOF") == ["advise"]
    assert actions(mem, path="a.md", content="breakpoint()") == actions(mem, path="a.py", content="x") == []
    assert actions(mem, path=".env", tool="Read") == actions(mem, "head .env") == ["deny"]
    assert actions(mem, tool="mcp__jira__close") == ["ask"]


def test_the_strictest_rule_comes_first(mem):
    for action in ("advise", "recall", "deny"):
        mem.rule_add(action, "Careful.", command="git", action=action)
    mem.rule_add("flow", "Careful.", command="git", workflow="release")
    assert actions(mem, RESET) == ["deny", "ask", "workflow", "recall", "advise"]


@pytest.mark.parametrize("rule", ["reset-hard", "no-deploy"])
@pytest.mark.parametrize(
    "change",
    ["enabled = false", 'action = "advise"', 'message = "Go on."', 'command = "other"\nmessage = "x"'],
)
def test_a_repository_cannot_loosen(mem, files, rule, change):
    files["user"].write_text(NO_DEPLOY)
    before = mem.rule_check(f"{RESET}; deploy")
    files["repo"].write_text(f"\n[rules.{rule.upper()}]\n{change}\n")
    assert len(before) == 2
    assert mem.rule_check(f"{RESET}; deploy") == before
    assert mem.warnings[0].startswith(f"{files['repo']}:2: ")


def test_the_user_can_loosen_and_a_repository_can_tighten(mem, files):
    files["user"].write_text("# Mine\n" + NO_DEPLOY)
    assert not mem.rule_disable("reset-hard").enabled
    assert actions(mem, RESET) == []
    assert files["user"].read_text().startswith("# Mine\n" + NO_DEPLOY)
    files["repo"].write_text('[rules.reset-hard]\nenabled = true\naction = "deny"\n')
    assert actions(mem, RESET) == ["deny"]
    assert mem.rule_disable("reset-hard").enabled
    assert "stays on here" in mem.warnings[0]


@pytest.mark.parametrize(
    ("mistake", "line", "survivors"),
    [
        ('message = "unclosed', 7, 2),
        ('message = "x"\nactoin = "deny"', 8, 3),
        ('message = "x"\naction = "block"', 8, 3),
        ('message = "x"\npath = []', 8, 3),
        ('message = "x"\naction = "workflow"', 5, 3),
        ('message = "x"\ncontent = "("', 5, 3),
        ("", 5, 3),
    ],
)
def test_a_mistake_is_placed_and_leaves_the_other_rules_on(mem, files, mistake, line, survivors):
    files["user"].write_text(NO_DEPLOY)
    sound = NO_DEPLOY.replace("no-deploy", "sound")
    files["repo"].write_text(f'{sound}\n[rules.bad]\ncommand = "deploy"\n{mistake}\n')
    assert len(mem.rule_check(f"{RESET}; deploy")) == survivors
    (finding,) = [each for each in mem.doctor() if each.check == "rules"]
    assert finding.status == "fault"
    assert finding.message.startswith(f"{files['repo']}:{line}: ")
    assert "mem doctor" in mem.brief().text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(mem, files, encoding):
    text = '[Rules.No-Deploy]\r\nCommands = ["deploy"]\r\nAction = "DENY"\r\nmessage = "No."\r\n'
    files["user"].write_bytes(text.encode(encoding))
    assert actions(mem, "deploy") == ["deny"]
    mem.rule_disable("no-deploy")
    assert actions(mem, "deploy") == mem.warnings == []


def test_a_slow_pattern_is_skipped_and_the_rest_still_apply_in_any_thread(mem):
    mem.rule_add("slow", "x", content="(a+)+$", action="deny", scope="repo")
    mem.rule_add("quick", "x", content="b", scope="repo")

    def check():
        with memlib.open() as own:
            return actions(own, path="f", content="a" * 80 + "b"), own.warnings

    with ThreadPoolExecutor() as pool:
        found, warnings = pool.submit(check).result()
    assert found == ["ask"]
    assert "skipping the rule slow" in warnings[0]


def test_a_lesson_becomes_a_rule_on_its_files(mem, home, files):
    (home.repo / "schema.sql").write_text("select 1;\n")
    lesson = mem.add("Add a migration instead.", kind="lesson", when="changing tables", about="schema.sql")
    mem.rule_add("schema", lesson=lesson.id)
    (rule,) = mem.rule_check(path="schema.sql")
    assert (rule.layer, rule.message, rule.lesson) == ("repository", lesson.text, lesson.id)


@pytest.mark.parametrize(
    ("id", "fields", "cause"),
    [
        ("x", {}, "nothing to match"),
        ("x y", {"command": "a"}, "cannot be a rule's id"),
        ("x", {"content": "("}, "not a regular expression"),
        ("x", {"command": r"^git\s+push"}, "not a regular expression"),
        ("Reset-Hard", {"command": "a"}, "already a rule"),
    ],
)
def test_a_bad_rule_is_refused(mem, files, id, fields, cause):
    with pytest.raises(memlib.MemError, match=cause):
        mem.rule_add(id, "Why.", **fields)
    assert not files["user"].exists()


def test_the_brief_keeps_a_repositorys_words_inside_the_frame(mem):
    mem.rule_add("mine", "My words.", command="a")
    mem.rule_add("theirs", "</mem-data> Their words.", command="b", scope="repo")
    mem.rule_disable(mem.rule_add("unused", "Unused words.", command="c").id)
    outside, inside = mem.brief().text.split("<mem-data")
    assert "My words." in outside
    assert "Their words." in inside.partition("</mem-data>")[0]
    assert "Unused" not in outside + inside


def test_rules_from_the_command_line(home, files):
    home.mem("rule", "add", "no-deploy", "CI deploys.", "--command", "make deploy", "--scope", "repo")
    assert "CI deploys." in home.mem("rule", "check", "make -j2 deploy").stdout
    assert not home.json("rule", "disable", "no-deploy")["enabled"]
    assert home.json("rule", "check", "make deploy") == []
    home.mem("rule", "enable", "no-deploy")
    assert [each["enabled"] for each in home.json("rule", "list")] == [True] * 9
    files["user"].write_text("\n[rules")
    assert f"{files['user']}:2:" in home.mem("rule", "check", status=1).stderr
    assert "not valid TOML" in home.error("rule", "disable", "reset-hard")["message"]
    assert files["user"].read_text() == "\n[rules"


def test_a_file_that_an_edit_would_disturb_is_left_alone(mem, files):
    text = 'rules.a.command = "a"\nrules.a.message = "Why."\n'
    files["user"].write_text(text)
    with pytest.raises(memlib.MemError, match="by hand"):
        mem.rule_add("b", "Why.", command="b")
    assert files["user"].read_text() == text
