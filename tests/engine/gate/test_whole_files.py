import pytest

from okl.base.diff import FileDiff, Hunk
from okl.base.errors import Invalid
from okl.engine.gate.engine import Engine, check, check_edit
from okl.engine.gate.validation import validate
from okl.engine.gate.values import Detector

FROZEN = validate(Detector(kind="frozen", pattern="legacy/, !*.md", lesson_id="L-1", level="block"))
HEADER = Detector(
    kind="required", pattern="^# SPDX", paths=("src/",), unless="generated", lesson_id="L-2", level="block"
)


def file(path, *lines, **more):
    return FileDiff(path, [Hunk(1, 1, "", list(lines))] if lines else [], **more)


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (file("legacy/a.py", "+a", "+b"), "block"),
        (file("legacy/a.py", " a", "-b"), "block"),
        (file("legacy/a.png", binary=True), "block"),
        (file("legacy/a.py", status="renamed", old_path="a.py"), "block"),
        (file("a.py", status="renamed", old_path="legacy/a.py"), "pass"),
        (file("legacy/a.py", "-a", status="deleted"), "pass"),
        (file("legacy/README.md", "+a"), "pass"),
        (file("legacy/a.py", "+a  # okl: ignore L-1 a security fix"), "pass"),
        (file("src/a.py", "+a", status="added"), "block"),
        (file("src/a.py", "+a", "+# SPDX", status="added"), "pass"),
        (file("src/a.py", "+# generated", status="added"), "pass"),
        (file("src/__init__.py", status="added"), "pass"),
        (file("src/old.py", " a", "+b"), "pass"),
        (file("src/old.py", "-# SPDX 1", "+# SPDX 2"), "pass"),
    ],
)
def test_a_frozen_path_and_a_required_line(change, verdict):
    report = check([FROZEN, HEADER], [change])
    assert (report.verdict, len(report.findings)) == (verdict, verdict == "block")


@pytest.mark.parametrize(
    "change", [file("src/a.py", "-# SPDX", " a"), file("src/a.py", status="renamed", old_path="a.py")]
)
def test_losing_the_line_or_moving_in_takes_the_whole_file(change):
    assert Engine([HEADER]).wants(change)
    codes = [
        check([HEADER], [change], texts).exit_code
        for texts in ({}, {"src/a.py": "a\n"}, {"src/a.py": "a\n# SPDX\n"})
    ]
    assert codes == [2, 1, 0]


def test_an_agents_edit_is_judged_too():
    edits = [
        ("src/a.py", "", "a\n"),
        ("src/a.py", "a\n", "b\n"),
        ("legacy/a.py", "a\n", "b\n"),
        ("legacy/a.py", "a\n", "a\n"),
    ]
    assert [check_edit([FROZEN, HEADER], *edit).verdict for edit in edits] == [
        "block",
        "pass",
        "block",
        "pass",
    ]


@pytest.mark.parametrize(("kind", "pattern"), [("frozen", "*"), ("frozen", ","), ("required", "SPDX")])
def test_a_rule_about_every_file_is_refused(kind, pattern):
    with pytest.raises(Invalid, match="paths"):
        validate(Detector(kind=kind, pattern=pattern))


def test_lines_that_follow_each_other_are_one_finding():
    dashes = Detector(kind="regex", pattern="^-- ", level="warn")
    report = check_edit([dashes], "a.lua", "", "-- a\n-- b\n-- c\nx = 1\n-- d\n")
    assert [(each.line, each.end_line) for each in report.findings] == [(1, 3), (5, 5)]
