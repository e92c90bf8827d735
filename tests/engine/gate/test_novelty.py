"""What a change is answerable for, beyond the lines that it adds."""

import difflib
import random

import pytest
from msgspec.structs import replace

from okl.base.diff import FileDiff, parse_diff
from okl.engine.gate import pieces
from okl.engine.gate.engine import Engine, check, check_edit
from okl.engine.gate.settings import GateSettings
from okl.engine.gate.values import Detector

AST = Detector(lesson_id="L-1", kind="ast", language="python", pattern="eval($A)", level="block")
REGEX = replace(AST, kind="regex", pattern=r"\beval\(", within="code")
BOTH = pytest.mark.parametrize("detector", [AST, REGEX], ids=["ast", "regex"])
WAIVER = "# okl: ignore L-1 the input is ours"


def found(detector, changes):
    """Takes (before, after) by path, and gives the gate whole files only where it asks for them."""
    sides = {path: [text.splitlines(True) for text in pair] for path, pair in changes.items()}
    diff = (difflib.unified_diff(*pair, f"a/{path}", f"b/{path}", n=0) for path, pair in sides.items())
    files, engine = parse_diff("".join(line for lines in diff for line in lines)), Engine([detector])
    report = engine.check(files, {file.path: changes[file.path][1] for file in files if engine.wants(file)})
    assert not report.unchecked
    return [f"{finding.path}:{finding.line}" for finding in report.findings]


@BOTH
@pytest.mark.parametrize(
    ("before", "after", "line"),
    [
        ('"""\neval(a)\n"""\n', "eval(a)\n", 1),
        ("eval(a)\nx = 1\n'''\neval(a)\n'''\n", "eval(a)\nx = 1\neval(a)\n", 3),
        ('"""\nOld:\n  eval(a)\n"""\n', '"""\nOld:\n"""\neval(a)\n', 4),
        ("# eval(a)\n", "eval(a)\n", 1),
        (f"{WAIVER}\neval(a)\n", "eval(a)\n", 1),
        (f"eval(a)  {WAIVER}\n", "eval(a)\n", 1),
        (f"{WAIVER}\neval(a)\n", "# okl: ignore L-1\neval(a)\n", 2),
    ],
)
def test_uncovering_a_mistake_is_making_it(detector, before, after, line):
    assert found(detector, {"a.py": (before, after)}) == [f"a.py:{line}"]
    assert [finding.line for finding in check_edit([detector], "a.py", before, after).findings] == [line]


def test_deleting_comment_marks_or_an_argument_can_make_a_match():
    call = "void f() {\n/*\nfree(p);\n*/\n}\n"
    bare = call.replace("/*\n", "").replace("*/\n", "")
    assert found(replace(AST, language="c", pattern="free($A)"), {"a.c": (call, bare)}) == ["a.c:2"]
    assert found(AST, {"a.py": ("eval(\n  b,\n  a\n)\n", "eval(\n  a\n)\n")}) == ["a.py:1"]


@BOTH
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x=eval( 'a' )\n", 'x = eval("a")\n'),
        ("x = eval(a)\n", "x = eval(\n    a\n)\n"),
        ("x = eval(\n    a\n)\n", "x = eval(a)\n"),
        ("x = eval(a)\n", "x = eval(a)  # slow\n"),
        ('"""\nx = 1\n"""\neval(a)\n', "x = 1\neval(a)\n"),
        (f"{WAIVER}\neval(a)\neval(b)\n", "eval(b)\n"),
        (f"{WAIVER}\neval(a)\n", f"{WAIVER} alone\neval(a)\n"),
    ],
)
def test_old_matches_stay_old(detector, before, after):
    assert found(detector, {"a.py": (before, after)}) == []


@BOTH
@pytest.mark.parametrize("after", ["eval(b)\n", "eval(a); eval(c)\n"])
def test_another_mistake_in_an_old_ones_place_is_new(detector, after):
    assert found(detector, {"a.py": ("eval(a)\n", after)}) == ["a.py:1"]


@BOTH
def test_a_line_that_one_file_loses_excuses_one_that_another_gains(detector):
    lost, gained = ("x = 1\neval(a)\n", "x = 1\n"), ("y = 1\n", "y = 1\neval(a)\n")
    assert found(detector, {"a.py": lost, "b.py": gained}) == []
    assert found(detector, {"a.py": lost, "b.py": gained, "c.py": gained}) == ["c.py:2"]
    assert found(detector, {"a.md": lost, "b.py": gained}) == ["b.py:2"]
    assert found(detector, {"a.py": (f"x = 1\n{WAIVER}\neval(a)\n", "x = 1\n"), "b.py": gained}) == ["b.py:2"]


@pytest.mark.parametrize(
    ("old", "verdict"), [("src/b.py", "pass"), ("tools/a.py", "block"), ("src/lib/a.py", "block")]
)
def test_a_file_is_new_to_a_detector_that_did_not_look_where_it_was(old, verdict):
    files = GateSettings(exclude=("lib/",)).watched([FileDiff("src/a.py", [], "renamed", old)])
    detectors = [replace(AST, paths=("src/",))]
    assert check(detectors, files, {"src/a.py": "eval(a)\n"}).verdict == verdict
    assert bool(check(detectors, files).unchecked) == (verdict == "block")


@pytest.mark.parametrize(
    ("shebang", "places"),
    [("#!/usr/bin/env python3", ["run:2"]), ("#!/opt/node/bin/python3.12 -u", ["run:2"]), ("#!/bin/sh", [])],
)
def test_a_script_is_in_the_language_of_its_shebang(shebang, places):
    assert found(AST, {"run": (f"{shebang}\n", f"{shebang}\neval(a)\n")}) == places


def test_a_waiver_may_name_a_lesson_that_was_merged_in():
    assert (
        found(replace(AST, lesson_id="L-9", formerly=("L-1",)), {"a.py": ("", f"eval(a)  {WAIVER}\n")}) == []
    )


@BOTH
def test_a_file_read_in_pieces_gives_what_it_gives_whole(detector, monkeypatch):
    parts = [
        "eval(a)\n",
        "x = 1\n",
        'def f():\n    """\neval(b)\neval(c)\n"""\n    eval(\nd)\n',
        "# eval(e)\n",
    ]
    text = "".join(random.Random(1).choices(parts, k=300))
    whole = found(detector, {"a.py": ("", text)})
    monkeypatch.setattr(pieces, "LARGEST_PARSE", 300)
    assert found(detector, {"a.py": ("", text)}) == whole != []


def test_a_flood_of_matches_blocks_with_a_short_report():
    report = check_edit([replace(REGEX, within="anywhere")], "a.py", "", "eval(a)\n" * 30_000)
    assert (report.verdict, report.findings[-1].end_line) == (
        "block",
        1000,
    ) and "first 1,000" in report.notices[0]
