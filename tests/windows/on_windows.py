"""What the Windows tests share."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROGRAMS = ROOT / "tests" / "programs"
EXAMPLES = ROOT / "examples"
MINGW_PROGRAMS = Path(os.environ["MINGW_PROGRAMS"])
JUDGE = str(Path(sys.executable).with_name("judge.exe"))
CONTESTANT = str(Path(sys.executable).with_name("contestant.exe"))
SORTED_PAIR = ("tournament", "--family=sorted", "--n=2")


def cli(*arguments, status=0, typed=""):
    words = [JUDGE, *map(str, arguments)]
    done = subprocess.run(words, input=typed, capture_output=True, text=True, errors="replace", timeout=180)
    assert status in (None, done.returncode), done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def only_case(*arguments):
    done = cli("run", "--json", *SORTED_PAIR, *arguments, status=None)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    [case] = json.loads(done.stdout)["cases"]
    return case


def copied(file):
    """A copy in the current folder, whose path has a space and accents."""
    return shutil.copy(file, Path.cwd())


def write(name, text):
    """As Notepad saves it, with CRLF."""
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path
