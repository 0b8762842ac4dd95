"""Input files as people save them."""

from pathlib import Path

import pytest
from support import cli, refusal, write

import judge
from judge.tasks.plugins import load_problem
from judge.tasks.problem import read_instances

CLEAN = {
    "tournament": "3\n0 1 0\n0 0 1\n1 0 0\n",
    "ornaments": "3\n3 15 37\n42 8 25\n77 2 1\n",
    "keys": "2\n0.4 0.5\n0.5 0.00001\n0\n",
}


def rows(text):
    return [line.split() for line in text.splitlines()[1:] if line != "0"]


SAVED_AS = {
    "one line": lambda text: " ".join(text.split()).encode(),
    "a word a line": lambda text: "\n".join(text.split()).encode(),
    "tabs and blank lines": lambda text: ("\n" + text.replace(" ", "\t").replace("\n", " \n\n")).encode(),
    "CRLF with a mark": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-be"),
    "commas": lambda text: text.replace(" ", ",").encode(),
    "padded by a spreadsheet": lambda text: text.replace(" ", ",").replace("\n", ",,\n", 1).encode(),
    "semicolons and decimal commas": lambda text: text.replace(" ", ";").replace(".", ",").encode(),
    "Excel's separator line": lambda text: ("sep=;\n" + text.replace(" ", ";")).encode(),
    "no N line": lambda text: "\n".join(map(" ".join, rows(text))).encode(),
    "JSON": lambda text: str(rows(text)).replace("'", "").replace("],", "],\n").encode(),
    "no final 0": lambda text: text.replace("\n0\n", "").encode(),
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("name", CLEAN)
def test_every_way_of_saving_gives_the_same_instance(name, way):
    Path("saved.in").write_bytes(SAVED_AS[way](CLEAN[name]))
    problem = load_problem(name)
    instances, warnings = read_instances(problem, Path("saved.in"))
    assert (problem.format_file(instances), warnings) == (CLEAN[name], [])


@pytest.mark.parametrize(
    ("name", "text", "meant"),
    [
        ("keys", "1 0.5 1 0.4", "1\n0.5\n1\n0.4\n0\n"),
        ("keys", "0.4 0.5\n0.5 0.6\n0", "2\n0.4 0.5\n0.5 0.6\n0\n"),
        ("keys", "1\n0,5\n0", "1\n0.5\n0\n"),
        ("tournament", "0,1,1;0,0,1;0,0,0", "3\n0 1 1\n0 0 1\n0 0 0\n"),
        ("tournament", "3 0,1,1 0,0,1 0,0,0", "3\n0 1 1\n0 0 1\n0 0 0\n"),
        ("ornaments", "10,20 30,40", "2\n10 20\n30 40\n"),
    ],
)
def test_a_text_that_looks_like_another_form_is_read_as_meant(name, text, meant):
    problem = load_problem(name)
    assert problem.format_file(problem.parse_file(text)) == meant


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("tournament", "3\n0 1 0\n0 0 1\n1 1 0", "line 3: cells (2,3) and (3,2) are both 1"),
        ("tournament", "2\n1 1\n0 0", "line 2: cell (1,1) is 1"),
        ("tournament", "2\n0 2\n0 0", "line 2: cell (1,2) is '2'"),
        ("tournament", "3\n0 1 0\n0 0\n1 0 0", "line 3: N is 3, but this row has 2 cells"),
        ("tournament", "10001\n0", "line 1: N is 10,001"),
        ("tournament", "", "line 1: the file holds no matrix"),
        ("tournament", "[[0, 1],\n [0]]", "line 2: there are 2 rows, but row 2 has 1"),
        ("tournament", "[" * 100_000, "line 1: a JSON matrix"),
        ("ornaments", "2\n1 2\n3 101", "line 3: cell (2,2) is '101'"),
        ("ornaments", "2\n1 2\n3 4\n5", "line 4: '5' follows"),
        ("ornaments", "2\n1,,2\n3,4", "line 2: a cell is empty"),
        ("ornaments", "2 5 6 7", "line 1: the file ends after 3"),
        ("ornaments", ",15,37\n42,8,25\n77,2,1", "line 1: there are 3 rows and no N line, but this row has 2"),
        ("ornaments", "1001", "line 1: N is 1,001"),
        ("keys", "1\n0.123456", "line 2: cell (1,1) is '0.123456'"),
        ("keys", "1\n1", "line 2: cell (1,1) is '1'"),
        ("keys", "1\n0.5\n0\n1\n0.5", "line 4: '1' follows the final 0"),
    ],
    ids=lambda value: value[:20],
)
def test_an_illegal_file_is_refused_with_its_line(name, text, cause):
    Path("bad.in").write_text(text)
    with pytest.raises(judge.UsageError) as raised:
        judge.run(name, judge.REFERENCE, inputs="bad.in")
    assert f"bad.in, {cause}" in str(raised.value)


def test_the_command_refuses_with_status_2():
    assert "absent.in: No such file" in refusal("run", "keys", "--reference", "--input", "absent.in")


def test_a_broken_uniqueness_promise_is_a_warning():
    done = cli("run", "keys", "--reference", "--input", write("tie.in", "2 .5 .5 .5 .5"), status=0)
    assert "not unique" in done.stderr


def test_a_keys_file_is_one_batch_input_or_several_games():
    path = write("two.in", "2 .4 .5 .5 .6\n1 .5\n0")
    assert [case.name for case in judge.run("keys", judge.REFERENCE, inputs=path).cases] == ["two-1", "two-2"]
    assert [case.verdict for case in judge.run("keys", ["echo", "2 1 1"], inputs=path, batch=True).cases] == ["AC"]
