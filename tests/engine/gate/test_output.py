"""A finding's words are labelled as what they are."""

import pytest

from okl.engine.gate.output import as_text
from okl.engine.gate.values import Finding, fix_of, report_of


@pytest.mark.parametrize(
    ("kind", "fix", "lines"),
    [
        ("regex", fix_of("It is shorter.", None), ["  Why: It is shorter."]),
        ("ast", fix_of("It is\nshorter.", "f()"), ["  Why: It is", "       shorter.", "  For example: f()"]),
        ("ast", fix_of("", "f()"), ["  For example: f()"]),
        ("proof", "Run it again.", ["  Fix: Run it again."]),
        ("review", "Parse it.", ["  Advice: Parse it."]),
    ],
)
def test_a_reason_is_not_called_a_fix(kind, fix, lines):
    found = Finding(lesson_id="L-1", path="a.py", line=1, end_line=1, level="warn", kind=kind, fix=fix)
    assert as_text(report_of([found], [])).splitlines()[1:-2] == lines
