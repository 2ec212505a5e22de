import pytest

from memlib.base.errors import InvalidInputError
from support.home import workspace_in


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


@pytest.mark.parametrize(
    ("content", "line", "said"),
    [
        (b'# mode = 1\r\n[notify]\r\nmode = "off"\r\n[gate]\r\nmode = "firm"\r\n', 5, "Use one of"),
        (b'[gate]\nmode = "firm"\n[notify]\nmode = "off"\n', 2, "Use one of"),
        (b'\nbrief = { tokens = "many" }\n', 2, "whole number"),
        (b"[capture]\nexclude = [\n  true,\n]\n", 2, "must be text"),
        (b'user = "a"\nUser = "b"\n', 2, "set twice"),
        (b'\nuser = "a', 2, "Unterminated"),
        (b"\nuser = Sam\n", 2, "quotes"),
        ("\nuser = \u201cSam\u201d\n".encode(), 2, "straight quotes"),
        ('\nuser =\u00a0"Sam"\n'.encode(), 2, "no-break"),
        (b'```toml\nuser = "Sam"\n```\n', 1, "fence"),
        ('\n\nuser = "Zo\u00eb"\n'.encode("cp1252"), 3, "UTF-8"),
    ],
)
def test_each_slip_is_named_with_its_line(home, content, line, said):
    home.data.mkdir()
    (home.data / "config.toml").write_bytes(content)
    with pytest.raises(InvalidInputError, match=rf"config\.toml.*line {line}\b") as raised:
        _ = workspace_in().config
    assert said in str(raised.value)
