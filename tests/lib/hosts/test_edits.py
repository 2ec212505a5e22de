import pytest

from memlib.hosts.edits import Edit, edits_in

UPDATE = "*** Update File: a.py\n@@ def f():\n keep\n-old\n+new"


@pytest.mark.parametrize(
    ("arguments", "edits"),
    [
        ({"filePath": "a.py", "oldString": "old", "newString": ""}, [Edit("a.py", "old", "")]),
        ({"file_path": "a.py", "content": "all"}, [Edit("a.py", None, "all")]),
        (
            {"file_path": "a.py", "edits": [{"old_string": "a", "new_string": "b"}, 7]},
            [Edit("a.py", "a", "b")],
        ),
        ({"command": f"*** Begin Patch\n{UPDATE}\n*** End Patch"}, [Edit("a.py", "keep\nold", "keep\nnew")]),
        (UPDATE, [Edit("a.py", "keep\nold", "keep\nnew")]),
        ("*** Add File: b.py\nLIMIT = 2", [Edit("b.py", None, "LIMIT = 2")]),
        ({"command": "ls"}, []),
    ],
)
def test_each_form_of_edit_is_read(arguments, edits):
    assert list(edits_in(arguments)) == edits
