"""The head of a pull request or branch, and the CI that runs on it."""

from __future__ import annotations

from memlib.base.errors import NotFoundError
from memlib.base.record import Json
from memlib.base.text import count
from memlib.mail.watches.github.survey import Survey, digest, label

_UNFINISHED = ("pending", "started")
_PASSED = ("success", "neutral", "skipped")


def survey_head(survey: Survey, sha: str) -> tuple[list[Json], str]:
    """Returns the commit's workflow runs, and a sentence on its CI if that has finished."""
    web, api = survey.target.web, f"{survey.target.api}/commits/{sha}"
    page = f"{web}/commit/{sha}"
    if change := survey.change("head", sha):
        survey.report("commit", change, f"the head is now {sha[:7]}", page, "pushed")

    # Runs come first: one that ends between the requests must not hide the checks that it added.
    runs = workflow_runs(survey, f"head_sha={sha}")
    checks = _current_checks(survey.items(f"{api}/check-runs", _check, "check_runs"), runs)
    statuses = survey.items(f"{api}/status", _status, "statuses")
    for type_, results in (("check", checks), ("status", statuses)):
        for result in results:
            if result["status"] not in _UNFINISHED:
                summary = f"{type_} {result['name']} on {sha[:7]}: {result['status']}"
                url = f"{web}/runs/{result['id']}" if type_ == "check" else page
                survey.report(type_, f"{result['id']}:{result['attempt']}", summary, url, result["status"])

    results = checks + statuses
    if not (results or runs) or any(result["status"] in _UNFINISHED for result in results + runs):
        return runs, ""
    newest_runs = list({_workflow(run): run for run in runs}.values())
    status, detail = _verdict(results, newest_runs)
    summary = f"CI finished on {sha[:7]}: {status}, {detail}"
    outcome = sorted(f"{result['id']}:{result['attempt']}:{result['status']}" for result in results or runs)
    survey.report("ci", digest(sha, outcome), summary, page, status)
    return runs, summary


def workflow_runs(survey: Survey, query: str, *, recent: bool = False) -> list[Json]:
    """Oldest first. With `recent`, they go back no further than the first page did when the watch began."""
    runs: list[Json] = []
    oldest = 0
    try:
        for page in survey.pages(f"{survey.target.api}/actions/runs?{query}", _run, "workflow_runs"):
            lowest = min((run["id"] for run in page), default=0)
            if recent:
                oldest = survey.values["oldest_run"] = survey.values.get("oldest_run", lowest)
            runs += [run for run in page if run["id"] >= oldest]
            if lowest <= oldest:
                break
    except NotFoundError:  # a server without Actions
        return []
    return runs[::-1]


def _workflow(run: Json) -> object:
    """What a run shares with the one that it replaces. A reply that release 0.1.0 stored does not say."""
    return run.get("workflow") or run["id"]


def _current_checks(checks: list[Json], runs: list[Json]) -> list[Json]:
    """GitHub lists the checks of every run on a commit. As in `gh`, only a job's newest run counts."""
    workflows = {run["suite"]: _workflow(run) for run in runs if run.get("suite")}

    def job(check: Json) -> object:
        workflow = workflows.get(check.get("suite"))
        return (workflow, check["job"]) if workflow else check["id"]

    # By suite, since two jobs of one run may have the same name.
    newest = {job(check): check.get("suite") for check in sorted(checks, key=lambda check: check["id"])}
    return [check for check in checks if check.get("suite") == newest[job(check)]]


def _verdict(results: list[Json], runs: list[Json]) -> tuple[str, str]:
    if failed := sum(result["status"] not in _PASSED for result in results):
        return "failure", f"{failed} of {count(len(results), 'check')} failed"
    # A workflow that cannot start leaves no check. Other runs count by their checks, which a newer run replaces.
    if any(run["status"] == "startup_failure" or not (results or run["status"] in _PASSED) for run in runs):
        return "failure", "a workflow did not run"
    return "success", f"{count(len(results), 'check')} passed"


def _check(check: Json) -> Json:
    return {
        "id": check["id"],
        "name": label(check["name"]),
        "status": label(check["conclusion"]) if check["status"] == "completed" else "pending",
        "attempt": check.get("completed_at"),
        "job": digest(check["name"]),  # different names may have one label
        "suite": (check.get("check_suite") or {}).get("id"),
    }


def _status(status: Json) -> Json:
    return {
        "id": status["id"],
        "name": label(status["context"]),
        "status": label(status["state"]),
        "attempt": status.get("updated_at"),
    }


def _run(run: Json) -> Json:
    source = (run.get("head_repository") or {}).get("id")
    return {
        "id": run["id"],
        "name": label(run.get("name")),
        "status": label(run["conclusion"]) if run["status"] == "completed" else "started",
        "attempt": run.get("run_attempt", 1),
        "workflow": digest(run["workflow_id"], run["event"]),
        "suite": run.get("check_suite_id"),
        "sha": run["head_sha"],
        "from_fork": source != run["repository"]["id"],
    }
