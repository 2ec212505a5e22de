import re
import tomllib

from support.home import PROJECT


def test_every_dependency_has_been_looked_up_in_nixpkgs():
    needed = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]
    listed = re.findall(r"^([\w-]+)==", (PROJECT / "tests/nix/versions.txt").read_text(), re.MULTILINE)
    assert {re.match(r"[\w-]+", each)[0] for each in needed} - set(listed) == {"llama-cpp-python"}
