import pytest

from memlib.app.ui.rendering import changes, markdown, spans
from memlib.app.ui.rounds import Round
from memlib.memories import browsing
from support.home import workspace_in
from support.review import pair, proposal


@pytest.mark.parametrize(("most", "at_first"), [(10, ["proposed", "duplicate"]), (2, ["proposed"])])
def test_a_large_stores_pairs_are_compared_only_when_asked_for(home, mem, monkeypatch, most, at_first):
    monkeypatch.setattr(browsing, "MAX_COUNTED", most)
    proposal(home, mem)
    pair(home, mem)
    current = Round(workspace_in, {})
    assert current.idle.wait(60)
    assert [lead.kind for lead in current.leads] == at_first
    current.find_pairs()
    assert current.idle.wait(60)
    assert [lead.kind for lead in current.leads] == ["proposed", "duplicate"]


def test_stored_text_stays_text():
    assert changes("rate <b> 1.19", "rate <b> 1.21") == "rate &lt;b&gt; <del>1.19</del><ins>1.21</ins>"
    assert spans("`<i>` & {0}", ["<", "{0}"]) == "<code><mark>&lt;</mark>i&gt;</code> &amp; <mark>{0}</mark>"
    assert markdown("[a](b) ![c](d) <e>\u202e") == "<p>[a](b) ![c](d) &lt;e&gt;\\u202e</p>\n"
