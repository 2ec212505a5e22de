"""The reason that a commit gives, for someone who has asked. It may be plainer than what is quoted unasked."""

from __future__ import annotations

import re

from memlib.base.text import one_line
from memlib.history import prose

_REVERTS = r"This reverts commit [0-9a-f]+(?:, reversing\s+changes made to [0-9a-f]+)?[.,]?|^Reverts \S+#\d+"
_TRAILER = r"^(?:[A-Z][a-z]+(?:-[A-Za-z]+)+: |git-svn-id: |\W*Generated with |\(cherry picked from ).*"
_CONFLICTS = r"^(?:# )?Conflicts:$(?:\n+#?[\t ]+\S.*)*"  # git's own list of files


def reason_in(message: str, room: int) -> str:
    """Its best paragraphs, or else its first. Empty if there is only a subject."""
    body = re.sub(f"(?m){_TRAILER}|{_CONFLICTS}|{_REVERTS}", "", message.partition("\n")[2]).strip()
    best = [each.text for each in prose.best_of(body, room)]
    longer = max(prose.paragraphs(body), key=lambda each: each.worth, default=None)
    if longer and longer.text not in best:
        best = [longer.text]
    return one_line(" ".join(best) or body.partition("\n\n")[0], room)
