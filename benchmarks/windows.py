"""The judge on Windows against a plain Python judge, both under the same Wine."""

from collections.abc import Iterator

from benchmarks.tools import ROOT, Row, alternate, command, ratio
from benchmarks.wine import installed, windows_path

_PLAIN = """\
import sys
root, n, cases, program = sys.argv[1:]
sys.path.append(root)
from benchmarks.tools import joined
for seed in range(int(cases)):
    joined([sys._base_executable, f"{root}/benchmarks/plain_judge.py", n, seed], [program])
"""


def against_plain_judge() -> Iterator[Row]:
    with installed() as windows:
        program = windows_path(windows.programs / "binary_insertion.exe")
        for n, cases in ((1000, 3), (8, 30)):
            options = (f"--n={n}", f"--cases={cases}", "--jobs=1", "--time-limit=30")  # Pipes cost much CPU under Wine.
            ours = windows.command("judge", "run", "tournament", *options, program)
            plain = windows.command("python", "-c", _PLAIN, windows_path(ROOT), n, cases, program)
            our_time, plain_time = alternate(command(*ours), command(*plain), rounds=3)
            times = {"judge run": f"{our_time:.2f} s", "plain Python": f"{plain_time:.2f} s"}
            yield {"work": f"tournament, N = {n}, {cases} cases", **times, "ratio": ratio(our_time / plain_time)}
