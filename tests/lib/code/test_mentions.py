"""What `index`, `impact` and `symbol` say of what they do not know."""

import pytest

from support.indexed import write

FILES = {
    "Cart.hs": "module Cart where\ntotal price = price\nunused = 1\n",
    "Main.hs": "import Cart\nmain = print (total 1)\n",
    "shop.py": "class Shop:\n    def gross(self): ...\n    def badge(self): ...\n    def idle(self): ...\n",
    "pay.py": "def pay(shop):\n    return shop.gross()\nclass Other:\n    def idle(self): ...\n",
    "page.html": '<link href="site.css">{{ shop.badge }} subtotal\n',
    "site.css": "a { top: 0 }\n",
    "LICENSE": "Free\n",
}


@pytest.fixture(autouse=True)
def project(home):
    write(home.repo, FILES)


def test_index_says_how_deeply_it_reads_each_language(home):
    assert [tuple(each.values()) for each in home.json("index")["readings"]] == [
        ("python", 2, "graph"),
        ("haskell", 2, "definitions"),
        ("css", 1, "syntax"),
        ("html", 1, "syntax"),
        ("text", 1, "text"),
    ]
    assert "Symbols, but not their uses: haskell 2\n" in home.mem("index").stdout


@pytest.mark.parametrize(
    ("name", "reason", "files"),
    [
        ("total", "haskell", ["Main.hs"]),
        ("Cart.hs", "haskell", ["Main.hs"]),
        ("unused", "haskell", []),
        ("site.css", "css", ["page.html"]),
        ("gross", "unknown type", ["pay.py"]),
        ("badge", ".html", ["page.html"]),
    ],
)
def test_where_a_use_could_be_missed_it_says_why_and_where(home, mem, name, reason, files):
    for answer in (mem.impact(name), mem.symbol(name)):
        assert reason in answer.blind_spots[0]
        assert list(answer.mentions) == files
    said = home.mem("impact", name).stdout
    assert "Nothing" not in said
    assert all(each in said for each in (reason, *files))


def test_a_name_that_nothing_mentions_is_unused(home):
    assert "Nothing in the index is known to use it" in home.mem("impact", "Shop.idle").stdout


def test_what_it_uses_is_not_known_either(home):
    assert "What it uses is not known" in home.mem("impact", "main", "--direction", "down").stdout


def test_known_users_are_not_passed_off_as_all_of_them(home, mem):
    files = {
        "scope.rb": "class Scope\n  def find_variable; end\n  def key?\n    find_variable\n  end\nend\n",
        "lookup.rb": "class Lookup\n  def run(scope)\n    scope.find_variable\n  end\nend\n",
    }
    write(home.repo, files)
    for command, ask in (("impact", mem.impact), ("symbol", mem.symbol)):
        assert list(ask("find_variable").guessed) == ["lookup.rb::Lookup.run"]
        assert not ask("find_variable", guesses=True).guessed
        assert "name alone (1):\n  lookup.rb::Lookup.run" in home.mem(command, "find_variable").stdout


@pytest.mark.parametrize(
    ("path", "source"),
    [
        (
            "a.rb",
            "class A\n  def tally; end\nend\n"
            "class B\n  def initialize(a)\n    @a = a\n  end\n  def run = @a.tally\nend\n",
        ),
        (
            "a.py",
            "class A:\n  def tally(self): ...\n"
            "class B:\n  def __init__(self, a): self.a = a\n  def run(self): self.a.tally()\n",
        ),
    ],
)
def test_a_call_on_a_field_of_unknown_type_is_a_guess(home, mem, path, source):
    write(home.repo, {path: source})
    assert not mem.symbol("tally").callers
    assert [each.symbol for each in mem.symbol("tally", guesses=True).callers] == [f"{path}::B.run"]


def test_a_method_that_built_in_types_have_is_not_guessed(home, mem):
    write(home.repo, {"a.rb": "class A\n  def empty?; end\nend\ndef blank(text) = text.empty?\n"})
    assert not mem.symbol("empty?", guesses=True).callers
