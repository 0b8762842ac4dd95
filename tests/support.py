"""What the tests share."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import pexpect
import pytest

import judge
from judge.languages.registry import language_of
from judge.process.system import SYSTEM

ROOT = Path(__file__).parents[1]
PROGRAMS = ROOT / "tests" / "programs"
EXAMPLES = ROOT / "examples"
JUDGE = str(Path(sys.executable).with_name("judge"))
CONTESTANT = str(Path(sys.executable).with_name("contestant"))
RIGHT = EXAMPLES / "right" / "binary_insertion.py"
PROBLEMS = ["tournament", "keys", "ornaments"]


def lacking(what):
    """A user's machine may lack a tool. In CI that would hide a test, so there it fails."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


def need(tool):
    return shutil.which(tool) or lacking(f"needs {tool}")


def need_sandbox():
    if SYSTEM.sandbox_obstacle():
        lacking(SYSTEM.sandbox_obstacle())


def runnable(path):
    need(language_of(path).tool)
    return path


def write(name, text):
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def on_sorted_pair(program, **options):
    """Judge one game whose hidden order is 1 < 2."""
    [case] = judge.run("tournament", program, family="sorted", n=2, **options).cases
    return case


def cli(*arguments, status=None, env=None, **options):
    done = subprocess.run(
        [JUDGE, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=240,
        env=os.environ | (env or {}),
        **({"stdin": subprocess.DEVNULL} if "input" not in options else {}) | options,
    )
    assert status in (None, done.returncode), done.stdout + done.stderr
    assert done.returncode != 2 or "Traceback" not in done.stderr
    return done


def cli_json(command, *arguments, **options):
    return json.loads(cli(command, "--json", *arguments, **options).stdout)


def refusal(*arguments):
    return cli(*arguments, status=2).stderr


def on_terminal(*arguments, env=None):
    environment = os.environ | {"TERM": "xterm"} | (env or {})
    return pexpect.spawn(JUDGE, list(map(str, arguments)), env=environment, encoding="utf-8", timeout=60)


def processes_naming(text):
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if os.fsencode(text) in (entry / "cmdline").read_bytes():
                found.append(int(entry.name))
        except OSError:
            continue
    return found


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
