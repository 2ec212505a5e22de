import pytest


def write_repo_config(home, text):
    (home.repo / ".mem").mkdir()
    (home.repo / ".mem/config.toml").write_text(text)


def test_each_layer_beats_the_one_before(home):
    def space(**options):
        return home.json("config", "get", "space", **options)["value"]

    (home.root / "system.toml").write_text('space = "system"')
    assert space() == "system"
    home.mem("config", "set", "space", "user")
    assert space() == "user"
    write_repo_config(home, 'space = "repository"')
    assert space() == "repository"
    assert space(env={"MEM_SPACE": "environment"}) == "environment"


def test_a_repository_cannot_choose_a_model(home):
    write_repo_config(home, 'model = "someone/else"')
    done = home.mem("config", "get", "model", env={"MEM_MODEL": None})
    assert done.stdout == "default\n"
    assert "may not set" in done.stderr


def test_set_keeps_comments_and_unset_undoes_it(home):
    home.data.mkdir()
    path, original = home.data / "config.toml", "# mine\n[backup]\nkeep = 3  # enough\n"
    path.write_text(original)
    home.mem("config", "set", "backup.keep", "9")
    home.mem("config", "set", "agent", "reviewer")
    home.mem("config", "unset", "agent")
    assert path.read_text().replace("\n\n", "\n") == original.replace("3", "9")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_reads_like_a_clean_one(home, encoding):
    home.data.mkdir()
    (home.data / "config.toml").write_bytes('\r\n[Search]\r\nLimit = "4"\r\n'.encode(encoding))
    assert home.json("config", "get", "search.limit")["value"] == 4


def test_a_broken_file_gets_its_name_and_line(home):
    write_repo_config(home, "\n\nspace = \n")
    assert "config.toml is not valid TOML" in (message := home.error("list")["message"])
    assert "line 3" in message


def test_a_bad_key_or_value_is_refused(home):
    assert "search.limit" in home.error("config", "set", "serch.limit", "3")["hint"]
    assert "whole number" in home.error("config", "set", "search.limit", "many")["message"]
    assert not (home.data / "config.toml").exists()
