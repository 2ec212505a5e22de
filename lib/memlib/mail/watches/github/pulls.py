"""What happens on a pull request."""

from __future__ import annotations

from collections.abc import Iterator

from memlib.base.record import Json
from memlib.mail.watches.github import gh
from memlib.mail.watches.github.commits import survey_head
from memlib.mail.watches.github.survey import MOST_PAGES, Survey, digest, label, too_long

# REST does not say whether a thread is resolved.
_THREADS = """
query($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved comments(first: 1) { nodes { url } } }
      }
    }
  }
}
"""


def survey_pull(survey: Survey) -> tuple[bool, str]:
    """Returns whether it is merged (a closed one may reopen), and how it stands."""
    target = survey.target
    page = f"{target.web}/pull/{target.name}"
    pull = survey.read(target.path("pr"), _pull)
    if change := survey.change("description", pull["description"]):
        survey.report("description", change, "the title or description was edited", page, "edited")
    for comment in survey.items(f"{target.api}/issues/{target.name}/comments", _post):
        url = f"{page}#issuecomment-{comment['id']}"
        survey.report("comment", comment["id"], f"comment by {comment['by']}", url, "posted")
    _survey_reviews(survey, page)
    _, standing = survey_head(survey, pull["head"])
    state_in_words = "a draft" if pull["state"] == "draft" else pull["state"]
    summary = f"the pull request is {state_in_words}"
    if change := survey.change("state", pull["state"]):
        survey.report("state", change, summary, page, pull["state"])
    return pull["state"] == "merged", summary if pull["state"] in ("merged", "closed") else standing


def _survey_reviews(survey: Survey, page: str) -> None:
    path = survey.target.path("pr")
    for review in survey.items(f"{path}/reviews", _review):
        if review["state"] != "pending":  # the account's own draft
            summary = f"review by {review['by']}: {review['state']}"
            url = f"{page}#pullrequestreview-{review['id']}"
            survey.report("review", review["id"], summary, url, review["state"])

    comments = survey.items(f"{path}/comments", _post)
    for comment in comments:
        what, status = (
            ("reply in a review thread", "replied") if comment["reply"] else ("review comment", "posted")
        )
        url = f"{page}#discussion_r{comment['id']}"
        survey.report("review_comment", comment["id"], f"{what} by {comment['by']}", url, status)

    # A query always uses quota, and without a comment there is no thread.
    for thread in _threads(survey) if comments else ():
        status = "resolved" if thread["isResolved"] else "reopened"
        if change := survey.change(thread["id"], status, first="reopened"):
            url = next((comment["url"] for comment in thread["comments"]["nodes"]), page)
            survey.report("thread", change, f"a review thread was {status}", url, status)


def _threads(survey: Survey) -> Iterator[Json]:
    target = survey.target
    variables: Json = {"owner": target.owner, "repo": target.repo, "number": int(target.name)}
    for _ in range(MOST_PAGES):
        data = gh.graphql(survey.env, target.host, _THREADS, variables)
        threads = data["repository"]["pullRequest"]["reviewThreads"]
        yield from threads["nodes"]
        if not threads["pageInfo"]["hasNextPage"]:
            return
        variables["after"] = threads["pageInfo"]["endCursor"]
    raise too_long()


def _pull(pull: Json) -> Json:
    state = "draft" if pull["state"] == "open" and pull.get("draft") else label(pull["state"])
    return {
        "state": "merged" if pull.get("merged") else state,
        "head": pull["head"]["sha"],
        "description": digest(pull["title"], pull.get("body") or ""),
    }


def _post(post: Json) -> Json:
    author = (post.get("user") or {}).get("login")  # a deleted account leaves none
    return {"id": post["id"], "by": label(author), "reply": bool(post.get("in_reply_to_id"))}


def _review(review: Json) -> Json:
    return _post(review) | {"state": label(review["state"]).lower()}
