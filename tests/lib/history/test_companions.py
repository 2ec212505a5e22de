from itertools import count

import pytest

CART, PRICES, SPEC = "lib/cart.rb", "config/prices.yml", "spec/cart_spec.rb"


@pytest.fixture
def change(past):
    numbers = count()

    def commit(*paths, times=1):
        for _ in range(times):
            past.commit("Work", {path: f"# {path}\n" * 20 + f"# {next(numbers)}\n" for path in paths})

    return commit


def together(mem, path):
    return {each.path: each.together for each in mem.impact(path).changes_with}


def test_files_and_tests_that_change_together_in_a_language_that_is_not_parsed(home, mem, change):
    change(CART, PRICES, SPEC, "CHANGELOG.md", "VERSION", times=3)
    change(CART, "lib/once.rb")
    change("lib/other.rb", "VERSION", times=4)

    assert together(mem, CART) == {PRICES: 3, SPEC: 3}
    assert (
        f"Tests that usually change with cart.rb (1):\n  {SPEC}  in 3 of 4 commits"
        in home.mem("impact", CART).stdout
    )


def test_both_files_are_followed_through_renames(mem, past, change):
    change(CART, PRICES, "gone.rb", times=3)
    for old, new in (
        (CART, "lib/basket.rb"),
        (PRICES, "config/rates.yml"),
        ("config/rates.yml", "rates.yml"),
    ):
        past.git("mv", old, new)
        past.commit("Rename", {})
    (past.root / "gone.rb").unlink()

    assert together(mem, "lib/basket.rb") == {"rates.yml": 3}


def test_sweeps_and_other_branches_do_not_count(mem, past, change):
    change(CART, PRICES, *(f"lib/{number}.rb" for number in range(30)), times=3)
    past.git("checkout", "-qb", "side")
    change(CART, PRICES, times=3)
    assert together(mem, CART) == {PRICES: 3}

    past.git("checkout", "-q", "-")
    assert together(mem, CART) == {}
