import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okl.engine.detectors.drafting import draft
from okl.engine.detectors.phrases import banned_code
from okl.engine.detectors.values import Objection


def objection(before, words="", after=None, path="app.py", pr=1, added=""):
    return Objection(path=path, before=before, after=after, words=words, pr=pr, added=added)


def pattern_of(*objections):
    drafted = draft(objections)
    return drafted and drafted.detector.pattern


@pytest.mark.parametrize(
    "words",
    [
        "Use `new()` instead of `old()`.",
        "Why not use `new()` here rather than calling `old()`?",
        "Instead of `old()`, we should use `new()`",
        "Prefer `new()` over `old()`",
        "I think `new()` is preferred over `old()`.",
        "use `new()`, not `old()`",
        "Please replace this `old()` with `new()`",
        "We moved from `old()` to `new()` last year",
        "`old()` should be `new()`",
        "`old()` -> `new()`",
        "`old()` is deprecated and naive. Our convention is `new()`.",
        "`old()` was deprecated in favour of `new()`",
        "We never use `old()` in this codebase.\r\nAlways use `new()` instead.",
        "Don’t call old(), use new()",
        "**Avoid** `old()`; `new()` should be used",
    ],
)
def test_the_ways_to_say_use_this_instead_of_that(words):
    assert set(banned_code(words)) == {"old()"}


@pytest.mark.parametrize(
    "words",
    [
        "> Use `new()` instead of `old()`\n\nWhy?",
        "~~Use `new()` instead of `old()`~~ never mind",
        "```\nuse `new()` instead of `old()`\n```",
        "What happens if we don't call `old()`?",
        "This should be in `table` and should not use `old()`.",
        "If this is only for Windows, avoid `old()`",
        "Does `old()` call `new()`?",
    ],
)
def test_quotations_questions_and_local_remarks_name_no_swap(words):
    assert banned_code(words) == []


def test_a_call_that_is_banned_by_name_is_drafted_unless_the_change_defines_it():
    words = "Use `subprocess.run()` instead of `system()`."
    assert pattern_of(objection("os.system(line)", words)) == "os.system($$$)"
    assert pattern_of(objection("system(line)", words, added="def system(line):")) is None
    assert pattern_of(objection("os.system(line)", words, after="os.system(quote(line))")) is None
    assert pattern_of(objection("os.system(line)", words, path="README.md")) is None


def test_an_unexplained_replacement_must_recur():
    edits = [objection("yaml.load(text)", after="yaml.safe_load(text)", pr=pr) for pr in (1, 2)]
    assert pattern_of(edits[0]) is None
    assert pattern_of(*edits) == "yaml.load($$$)"


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text("ab.()$`\n ", max_size=30), st.text("ab.()$ ", max_size=10))
def test_any_draft_matches_its_own_example(code, name):
    drafted = draft([objection(code, f"Never use `{name}`.")])
    assert drafted is None or drafted.pulls == (1,)
