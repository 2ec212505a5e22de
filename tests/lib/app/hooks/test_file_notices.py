from support.hooks import Session


def test_the_user_hears_that_an_edit_made_a_memory_stale(home):
    path = home.repo / "tax.py"
    path.write_text("def rate():\n    return 0.2\n")
    home.mem("add", "rate() gives a fifth", "--about", "tax.py::rate")
    read = Session(home, "reader").send("PostToolUse", tool_name="Read", tool_input={"file_path": str(path)})

    path.write_text("def other():\n    return 1\n")
    edit = Session(home).send("PostToolUse", tool_name="Write", tool_input={"file_path": str(path)})

    assert read["systemMessage"].startswith("mem recalled")
    assert edit["systemMessage"].startswith("mem flagged as stale")
