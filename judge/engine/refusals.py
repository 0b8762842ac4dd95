"""Tells a user when a confined program failed on something that the sandbox refuses."""

import re
from dataclasses import replace

from judge.core.verdicts import Decision, Verdict

# How the errors that the sandbox gives are worded by the C library and by each language.
_REFUSAL = re.compile(
    r"permission denied|operation not permitted|function not implemented|cross-device link|file too large"
    r"|too many open files|interrupted system call|\bE(ACCES|PERM|NOSYS|XDEV|MFILE)\b|AccessDeniedException"
    r"|LeakSanitizer has encountered a fatal error|getpwuid\(\)|uv_os_get_passwd|user: unknown userid"
    r"|failure in name resolution|UnknownHostException",
    re.IGNORECASE,
)
_HINT = (
    "The sandbox may be the cause: the program reported '{}'. In the sandbox a program has no network, "
    "reads only its own files and the system's, and writes only in its current folder."
)


def with_sandbox_hint(decision: Decision, stderr: str) -> Decision:
    """For a program that ran in the sandbox. The hint comes first, because the usual one may point elsewhere."""
    refusal = _REFUSAL.search(f"{stderr}\n{decision.message or ''}")
    if not refusal or decision.verdict in (Verdict.AC, Verdict.JE):
        return decision
    return replace(decision, hint="\n".join(filter(None, [_HINT.format(refusal[0]), decision.hint])))
