from contextlib import closing

import pytest

from memlib.app.prime.run import prime
from support.history import Past
from support.home import workspace_in

WORKFLOW = """\
on: [push, pull_request]
jobs:
  test:
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - run: |
          # the quick ones
          echo testing
          CI=1 npm run test && npm run test:e2e
          python -m pytest -x
      - run: |
          ./scripts/check-schema.sh \\
          --strict
        working-directory: db
      - run: for each in a b; do ./each $each; done
  deploy:
    steps:
      - run: ./ship.sh
"""


@pytest.fixture
def past(home):
    return Past(home)


def primed(past):
    with closing(workspace_in(past.root)) as workspace:
        return prime(workspace), workspace.warnings


def test_it_ends_with_fixes_reverts_and_ci(home, past):
    past.commit(
        "Start", {"old.py": "a = 0\n" * 9, "calm.py": "b = 0\n", ".github/workflows/ci.yml": WORKFLOW}
    )
    past.commit(
        "Fix the total", {"old.py": "a = 0\n" * 9 + "a = 1\n", "tests/test_a.py": "1\n", "calm.py": "b = 1\n"}
    )
    past.git("mv", "old.py", "cart.py")
    past.commit("Rename", {})
    past.commit("Fix the tax", {"cart.py": "a = 2\n", "tests/test_a.py": "2\n"})
    undone = f"This reverts commit {'a' * 40}.\n\nPrices went stale.\n\nSigned-off-by: dev"
    revert = past.commit(f'Revert "Cache prices"\n\n{undone}', {"calm.py": "b = 2\n"})
    past.commit(
        f'Add search (#4)\n\n* Revert "Try it"\n\nThis reverts commit {"b" * 40}.', {"s.py": "c = 1\n"}
    )

    fixes, reverts, ci = home.mem("prime").stdout.split("\n\n")[1:]

    assert fixes.split("\n")[1:] == ["  cart.py: 2 fixes in 3 commits", "    such as: Fix the tax"]
    assert reverts.endswith(f'[{revert}] Revert "Cache prices"\n    Prices went stale.')
    assert "Add search" not in reverts
    assert "npm run test:e2e  (.github/workflows/ci.yml)" in ci


@pytest.mark.parametrize(
    ("path", "text", "commands"),
    [
        (
            ".github/workflows/ci.yml",
            WORKFLOW,
            ["npm run test:e2e", "cd db && ./scripts/check-schema.sh --strict"],
        ),
        (
            ".github/workflows/a.yaml",
            "on:\n  push:\n    tags: [v*]\njobs: {a: {steps: [run: make dist]}}",
            [],
        ),
        (
            ".gitlab-ci.yml",
            "\ufefflint:\r\n  script: &s [cargo clippy]\r\nagain:\r\n  script: *s\r\n",
            ["cargo clippy"],
        ),
        (
            ".circleci/config.yml",
            "jobs: {a: {steps: [checkout, run: {command: go vet ./...}]}}",
            ["go vet ./..."],
        ),
        (".gitlab-ci.yml", "a: {script: {b: c}, steps: 3}\nb: [1]", []),
    ],
)
def test_ci_commands_that_the_instructions_do_not_mention(past, path, text, commands):
    past.commit("Start", {path: text, "AGENTS.md": "Run `npm test`, `pytest` and `cargo test`."})
    assert [each.command for each in primed(past)[0].ci] == commands


@pytest.mark.parametrize("text", ["jobs: [", "[" * 2_000, "a: b\n" * 30_000], ids=["broken", "deep", "large"])
def test_a_ci_file_that_cannot_be_read_costs_a_warning(past, text):
    past.write(".gitlab-ci.yml", text)
    done, warnings = primed(past)
    assert done.ci == []
    assert ".gitlab-ci.yml" in warnings[0]
