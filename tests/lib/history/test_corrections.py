import pytest

from memlib.history.corrections import LASTING, PASSING, REPEATED, corrections_in

RULES = """no, we use pnpm here
No we use uv
"no, we use yarn here"
from now on never touch vendor/
Going forward, commit messages are in English.
In future, ask before you push
Next time run the linter first
Always run the tests before committing.
Fix the build, and never push to main
NEVER edit generated files!
Please make sure you always sign commits
Can you always use type hints?
Migrations must never be edited once merged
Don’t ever force-push
don't add emojis again
Do not push unless I say so
We don't use mocks in this repo
Actually, we prefer small PRs
we keep fixtures in tests/data here
That's not how we do things here
We agreed to leave the v1 API alone
we've moved to ruff
In this project, all times are UTC
This repo uses yarn
Tests go in spec/ in this repo
Our convention is snake_case for columns
As a rule, squash before merging
Rule: no default exports
Remember that staging is shared
Keep in mind that CI has no network
For future reference, the docs live in the wiki
I prefer tabs
Prefer composition over inheritance
I don't like it when you apologise
Stop adding comments to every line
Why do you keep adding semicolons?
Whenever you change the schema, regenerate the client
Run the formatter before every commit
use pnpm, not npm
No, use `uv`.
Don't use pip, use uv
When writing tests, use pytest
Do not edit generated files
Under no circumstances delete a migration
The legacy folder is off-limits
You're not allowed to change the lock file""".splitlines()
REPEATS = """I told you before, no mocks
I told you before…
I've already said that tabs are wrong
As I said, the port is 8080
How many times do I have to say it?
Didn't I tell you to leave it?
For the last time: no semicolons
You did it again
Again, don't touch the config""".splitlines()
OTHERS = """ok, continue
never mind
Add a login page
It always fails on the second run
I never said that it was slow
The callback is never called
Should we always retry?
Do you remember where the parser is?
In the future we might want a cache
Why do we use two queues?
Change the label to "Never show this again"
No worries, try again
Can we use a map here?
You are a code reviewer. Never edit files.""".splitlines()
LOG = "".join(f"12:00:{second:02} worker: never retry a job that is locked\n" for second in range(40))


def strength(text):
    return max(corrections_in(text).values(), default=0)


@pytest.mark.parametrize(("texts", "expected"), [(RULES, LASTING), (REPEATS, REPEATED), (OTHERS, 0)])
def test_rules_and_repeats_are_told_from_other_prompts(texts, expected):
    assert [text for text in texts if strength(text) != expected] == []


@pytest.mark.parametrize("text", ["No, the other", "don't commit yet", "don't add that", "use a map instead"])
def test_most_corrections_concern_their_moment(text):
    assert strength(text) == PASSING


@pytest.mark.parametrize(
    "text",
    [
        "Implement the following plan:\n\n# Cache\n\nAlways write through.\n",
        "Do this:\n\n## Steps\n" + "Read the file.\n" * 100 + "Never skip a step.",
        "What is this?\n```\nnever call this twice\n```",
        "The review says:\n> always check the error",
        "npm WARN deprecated, do not use this anymore",
        f"Look at this\n{LOG}",
    ],
)
def test_what_is_pasted_is_not_the_persons(text):
    assert strength(text) == 0


@pytest.mark.parametrize(
    "text", [f"no, we use pnpm here\n{LOG}", f"{LOG * 2000}no, we use pnpm here\n"], ids=["before", "after"]
)
def test_their_words_are_found_around_a_paste(text):
    assert corrections_in(text) == {"no, we use pnpm here": LASTING}
