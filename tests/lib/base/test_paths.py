import pytest


@pytest.mark.parametrize(
    "variables", [{"HOME": None}, {"HOME": "relative"}, {"HOME": None, "MEM_HOME": "~/m"}]
)
def test_without_a_home_folder_nothing_is_written_into_the_repository(home, variables):
    (home.root / "sitecustomize.py").write_text("import pwd\npwd.getpwuid = {}.__getitem__\n")
    env = {"MEM_HOME": None, "PYTHONPATH": home.root} | variables
    assert "HOME" in home.error("add", "private", env=env)["hint"]
    event = f'{{"hook_event_name": "SessionStart", "session_id": "s", "cwd": "{home.repo}"}}'
    home.mem("hook", "--host", "claude", stdin=event, env=env)
    assert [path.name for path in home.repo.iterdir()] == [".git"]
