"""What happens on a branch."""

from __future__ import annotations

from urllib.parse import quote

from memlib.base.errors import NotFoundError
from memlib.mail.watches.github import gh
from memlib.mail.watches.github.commits import survey_head, workflow_runs
from memlib.mail.watches.github.survey import Survey


def survey_branch(survey: Survey) -> tuple[bool, str]:
    """Returns whether the branch is gone, and how it stands."""
    target = survey.target
    try:
        sha = survey.read(target.path("branch"), lambda branch: branch["commit"]["sha"])
    except NotFoundError:
        gh.get(survey.env, target.host, target.api)  # losing access to the repository looks the same
        survey.report("state", "branch", "the branch was deleted", f"{target.web}/branches", "deleted")
        return True, "the branch was deleted"

    on_head, standing = survey_head(survey, sha)  # these include the runs that a tag started
    on_branch = workflow_runs(survey, f"branch={quote(target.name, safe='')}", recent=True)
    for run in {run["id"]: run for run in on_head + on_branch}.values():
        if not run["from_fork"]:  # whose branch only has the same name
            survey.report(
                "workflow",
                f"{run['id']}:{run['attempt']}",
                f"workflow {run['name']} on {run['sha'][:7]}: {run['status']}",
                f"{target.web}/actions/runs/{run['id']}",
                run["status"],
            )
    return False, standing
