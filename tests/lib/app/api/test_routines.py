import memlib
from support.hooks import Session


def test_prime_saves_how_to_build(home, mem):
    (home.repo / "Makefile").write_text("test:\n\tpytest\n")
    primed = mem.prime(sessions=False)
    assert isinstance(primed, memlib.Primed)
    assert primed.sessions is None
    assert any("make test" in memory.text for memory in mem.list())


def test_session_wrap_says_what_is_left_open(home, mem):
    Session(home).start()
    wrapped = mem.session_wrap("s1", then="exit")
    assert isinstance(wrapped, memlib.WrapUp)
    assert (wrapped.session, wrapped.then, wrapped.clear) == ("s1", "exit", False)
    assert any("no handoff" in each for each in wrapped.open)
