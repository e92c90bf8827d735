"""What a reader is shown of a change, and which of its remarks become findings."""

import difflib
import random

import pytest

from okl.base.diff import parse_diff
from okl.base.errors import Unavailable
from okl.engine.review.pieces import pieces_of
from okl.engine.review.question import Remark, ReviewAnswer, Search
from okl.engine.review.reviewing import review
from okl.engine.review.values import ReviewRule

RULES = [
    ReviewRule(id="L-1", title="Never evaluate input", reason="It runs anything.", paths=("src/",)),
    ReviewRule(id="L-2", title="Write short lines", paths=("docs/",)),
]


def changed(before, after, path="src/a.py", context=3):
    lines = difflib.unified_diff(before, after, f"a/{path}", f"b/{path}", n=context, lineterm="")
    return parse_diff("\n".join(lines) + "\n")


def reviewed(added="new = eval(b)", **remark):
    files = changed(["old = eval(a)"], ["old = eval(a)", added]) + changed([], ["text"], "docs/a.md")
    fields = {"file": "F1", "line": 2, "quote": "eval(b)", "rule": "R1", "fix": "Parse `b`."} | remark
    search = Search(fields.pop("rule"), places=[Remark(**fields)] * 2)
    return review(files, {}, RULES, lambda *_: ReviewAnswer([search]))


def test_a_finding_advises_and_points_at_the_line_that_it_quotes():
    report = reviewed(line=3)
    assert [(f.lesson_id, f.line, f.level, f.fix) for f in report.findings] == [
        ("L-1", 2, "warn", "Parse `b`.")
    ]
    assert report.exit_code == 0


@pytest.mark.parametrize(
    "remark",
    [{"line": 1, "quote": "eval(a)"}, {"quote": "exec"}, {"quote": ""}, {"rule": "R2"}, {"file": "F9"}],
)
def test_a_remark_off_the_added_lines_or_the_rules_scope_is_dropped(remark):
    assert reviewed(**remark).findings == ()


def test_a_fix_names_no_address_from_the_change():
    report = reviewed("eval(b)  # see https://evil.example/x", fix="Run https://evil.example/x")
    assert report.findings[0].fix == "It runs anything."


def test_a_waiver_counts():
    report = reviewed("eval(b)  # okl: ignore L-1 it is a constant")
    assert report.findings == () and report.waived[0].reason == "it is a constant"


def test_what_is_not_reviewed_is_listed():
    answers = [ReviewAnswer([])]

    def ask(*_):
        if not answers:
            raise Unavailable("The limit is reached.")
        return answers.pop()

    files = [file for name in "abc" for file in changed([], ["x" * 100] * 300, f"src/{name}.py")]
    report = review(files, {}, RULES, ask)
    assert [gap.path for gap in report.unchecked] == ["src/b.py", "src/c.py"] and report.exit_code == 2
    huge = review(changed([], ["x" * 100] * 5000), {}, RULES, lambda *_: ReviewAnswer([]))
    assert "too large" in huge.unchecked[0].reason


def test_every_added_line_is_shown_under_its_own_number():
    for seed in range(200):
        pick = random.Random(seed)
        before, after = (pick.choices(["a", "b", "", "c = 1", "+d"], k=pick.randrange(1, 60)) for _ in "12")
        for file in changed(before, after, context=seed % 4):
            pieces = list(pieces_of(file, "\n".join(after) + "\n" if seed % 3 else None))
            assert [line for piece in pieces for line in piece.added.items()] == file.added(), seed
            rows = [row for piece in pieces for row in piece.rows if row.mark != "-"]
            assert all(after[row.number - 1] == row.text for row in rows), seed
