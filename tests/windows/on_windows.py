"""What the Windows tests share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import judge

ROOT = Path(__file__).parents[2]
PROGRAMS = ROOT / "tests" / "programs"
EXAMPLES = ROOT / "examples"
MINGW_PROGRAMS = Path(os.environ["MINGW_PROGRAMS"])
JUDGE = str(Path(sys.executable).with_name("judge.exe"))
CONTESTANT = str(Path(sys.executable).with_name("contestant.exe"))
AMPLE_SECONDS = 30  # Under Wine, each read and write costs a program much CPU time.
SORTED_PAIR = ("tournament", "--family=sorted", "--n=2")


def cli(*arguments, status=0, typed=""):
    words = [JUDGE, *map(str, arguments)]
    done = subprocess.run(words, input=typed, capture_output=True, text=True, errors="replace", timeout=180)
    assert status in (None, done.returncode), done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def only_case(program, **options):
    """Judge one game whose hidden order is 1 < 2."""
    [case] = judge.run("tournament", program, family="sorted", n=2, **options).cases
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
