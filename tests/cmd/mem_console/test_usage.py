import pytest


@pytest.mark.parametrize(
    "command",
    [
        "mem setup nope",
        "mem setup claude --with nope",
        "mem setup claude --skills nope",
        "mem uninstall nope",
        "mem add text --kind nope",
    ],
)
def test_a_word_that_is_not_among_the_choices_is_wrong_usage(home, command):
    done = home.run(*command.split(), status=2)
    [line] = done.stderr.splitlines()
    assert "'nope' is not" in line
    assert not done.stdout
