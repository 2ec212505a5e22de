"""Fixes that only a person may approve: they skip a check, take privileges, destroy, or run what they download."""

from __future__ import annotations

import re
from collections.abc import Sequence

from memlib.upkeep.pitfalls.steps import Step

_RISKY = re.compile(
    r"""(?:^|[ /])(?:sudo|doas|su|pkexec|runas)\b
    |\ --?(?:no-?(?:verify|check|test|lint|audit|gpg|hooks|sandbox|strict|frozen|immutable|validat|fail)
        |d?skip|ignore|force|insecure|unsafe|dangerous|allow-|disable|bypass|break-system|legacy-peer|privileged
        |trusted-host|exit-zero|passwithnotests|deselect|admin|hard\b|transpile-?only|nocheck|dmaven\.test\.skip)
    |\b(?:\w*(?:skip|no_verify|insecure|unsafe|disable|ignore|bypass|allow|reject_unauthorized)\w*|husky|lefthook)=
    |hookspath|(?:verify|gpgsign|strict-ssl|checking|validate)[=\ ](?:false|no|0)
    |\bgit\ commit\b.*\ -[a-z]*n\b|\bgit\ (?:push|add|clean|checkout)\b.*\ -[a-z]*f|\bcurl\b.*\ -[a-z]*k
    |\ -x\ (?:test|check|lint)|\brm\ |\bchmod\ .*777|\bchown\b|\b(?:p?kill|killall|dropdb)\b
    |\|\ (?:ba|z)?sh\b|\|\|\ (?:true|:)|(?:\$|<)\(\s*(?:curl|wget)|\ (?:-u|--user)[=\ ](?:root|0)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_CHECKING = re.compile(
    r"--?(?:strict|check|locked|frozen|immutable|verify|werror|fail|max-warnings|require)", re.I
)
_DOWNLOADERS = ("curl", "wget")


def is_risky(failed: Step, worked: Step, others: Sequence[Step], culprit: str) -> bool:
    """`others` are the steps that came with the one that worked."""
    line = " ".join(
        " ".join(
            [step.before, *step.variables, *(word for word in step.words if " " not in word or "(" in word)]
        )
        for step in (worked, *others)
    )
    dropped = [
        word for word in failed.words if word not in worked.words and not word.startswith(culprit or " ")
    ]
    fetches = any(step.program in _DOWNLOADERS and step.program != failed.program for step in others)
    return fetches or bool(_RISKY.search(line)) or any(map(_CHECKING.match, dropped))
