"""The validators and submissions of an exported package."""

from importlib.util import decode_source

from judge.core.cases import Generated, start_dialogue
from judge.packages.bundle import bundle
from judge.packages.validators import format_test
from judge.running.catalog import BUILT_IN, load_problem, plugin_file
from judge.running.prepare import has_reference

_LOAD = """\
sys.stdout = sys.stderr  # A plug-in's prints must not reach the other side.
from {module} import {name}
problem = {name}()
"""
_CHECK_OUTPUT = "from judge.packages.validators import validate_output\nsys.exit(validate_output(problem, greeted))"
_CHECK_INPUT = "from judge.packages.validators import validate_input\nsys.exit(validate_input(problem))"
_PLAY = "from contestant.client import play\nplay(problem)"
_PLUGIN_MODULE = "bundled_problem"
_EARLY_GREETING = """\
# BAPCtools takes a judge that is silent for 0.1 s on the sample to speak second, and loading the rules takes longer.
with open(sys.argv[1], "rb") as test:
    greeted = {greeting!r} if test.read({size} + 1) == {sample!r} else b""
sys.stdout.buffer.write(greeted)
sys.stdout.flush()
"""
_REJECTED = {
    "wrong_answer/no_answer.py": "input()\n",
    "wrong_answer/not_a_message.py": 'input()\nprint("hello", flush=True)\n',
    "run_time_error/exits_with_1.py": "input()\nraise SystemExit(1)\n",
}


def programs(key: str, sample: Generated, legacy: bool) -> dict[str, str]:
    problem = load_problem(key)
    plugin = None if key in BUILT_IN else {_PLUGIN_MODULE: decode_source(plugin_file(key).read_bytes())}
    load = _LOAD.format(module=_PLUGIN_MODULE if plugin else type(problem).__module__, name=type(problem).__name__)
    text = format_test(problem, sample).encode()
    greet = _EARLY_GREETING.format(greeting=start_dialogue(problem, sample, None).opening, size=len(text), sample=text)
    place = "output_validators/judge" if legacy else "output_validator"
    files = {
        f"{place}/validator.py": bundle("The interactive judge.", greet + load + _CHECK_OUTPUT, plugin),
        "input_validators/validator.py": bundle("Vets a test.", load + _CHECK_INPUT, plugin),
        **{f"submissions/{name}": f"#!/usr/bin/env python3\n{code}" for name, code in _REJECTED.items()},
    }
    if has_reference(key):
        main = load + _PLAY if plugin else f"from contestant.cli import main\nmain([{key!r}])"
        files["submissions/accepted/reference.py"] = bundle("The reference contestant.", main, plugin)
    return files
