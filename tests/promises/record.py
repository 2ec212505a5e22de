"""Keeps this release's interface and store in a folder named for its version. Never run it over an older one's."""

import json
import tempfile
from pathlib import Path

import memlib
from promises import interface, store
from support.home import MODELS, Home


def write(path, value):
    """A line for each entry, so that two releases' files can be compared."""
    lines = (f"{json.dumps(key)}: {json.dumps(each, ensure_ascii=False)}" for key, each in value.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    folder = Path(__file__).parent / "releases" / memlib.__version__
    folder.mkdir(parents=True)
    write(folder / "interface.json", interface.describe())
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(scratch)
        store.fill(home)
        (folder / "store.sql").write_text(store.dump(home).replace(str(MODELS), "/models"), encoding="utf-8")
        write(folder / "answers.json", store.answers(home))
