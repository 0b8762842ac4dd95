"""What `judge doctor` says about this machine."""

from judge.process import linux
from judge.process.sandbox import PROTECTIONS, obstacle
from judge.reports.layout import paragraphs, section
from judge.running.pool import usable_cores
from protocols.violations import printable

_WITH_LINUX = """\
CPU and memory are counted over all of a program's processes
a deadlock is seen within a second
no process is left behind"""
_WITHOUT_LINUX = """\
Linux's /proc is not available, so
CPU and memory are measured when a program ends
a deadlock is seen only when the wall allowance ends
a process that leaves its process group is not ended"""


def render_machine(toolchains: dict[str, str]) -> str:
    reason = obstacle()
    sandbox = f"not available: {reason}\n'judge grade' needs --no-sandbox here" if reason else "\n".join(PROTECTIONS)
    return paragraphs(
        section("Toolchains", "\n".join(f"{title:<12}{printable(state)}" for title, state in toolchains.items())),
        section("Limits", _WITH_LINUX if linux.AVAILABLE else _WITHOUT_LINUX),
        section("Sandbox" if reason else "Sandbox (Landlock and seccomp), in which a program", sandbox),
        section("Workers", f"{usable_cores()}, one for each core that this process may use"),
    )
