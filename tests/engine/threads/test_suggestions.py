import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okl.engine.threads.suggestions import anchored, edits, suggestions, tokens

quick = settings(max_examples=100, derandomize=True, deadline=None)
code = st.lists(st.sampled_from(["a", "bc", "1", "(", ")", "==", ".", "é", "\n", "```"])).map(" ".join)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Try:\r\n```suggestion\r\n  a\r\n  b\r\n```\r\nthanks", ["  a\n  b"]),
        ("```suggestion\n```", [""]),
        ("````suggestion\n```lua\nx\n```\n````", ["```lua\nx\n```"]),
        ("~~~ Suggestion\nx\n~~~  ", ["x"]),
        ("```suggestion\nnever closed", ["never closed"]),
        ("1. so\n   ```suggestion\n     x\n   ```", ["  x"]),
        ("> ```suggestion\n> x\n> ```\nNo.", []),
        ("````md\n```suggestion\nx\n```\n````", []),
        ("```suggestion``` is a feature", []),
    ],
)
def test_suggestion_blocks(body, expected):
    assert suggestions(body) == expected


@pytest.mark.parametrize(
    ("hunk", "count", "expected"),
    [
        ("@@ -1,2 +1,2 @@ f()\n a\n-b\n+c", 2, "a\nc"),
        ("@@ -1,2 +1,2 @@\n a\n+x\n-b", 2, "a\nb"),
        ("@@ -1 +1 @@\r\n+c\r\n\\ No newline at end of file\r\n", 9, "c"),
        ("", 1, ""),
    ],
)
def test_anchored_lines(hunk, count, expected):
    assert anchored(hunk, count) == expected


def test_edits_name_the_changed_tokens_and_ignore_spacing():
    found = edits("long n = strcmp(a,b);", "int64_t n  = strequal(a, b);")
    assert [(edit.removed, edit.added) for edit in found] == [("long", "int64_t"), ("strcmp", "strequal")]


def test_a_long_rewrite_is_one_edit():
    assert len(edits("a b " * 5000, "b c " * 5000)) == 1


@quick
@given(code, code)
def test_applying_the_edits_gives_the_new_tokens(before, after):
    result = before
    for edit in reversed(edits(before, after)):
        assert before[edit.start : edit.end] == edit.removed
        result = f"{result[: edit.start]} {edit.added} {result[edit.end :]}"
    assert tokens(result) == tokens(after)


@quick
@given(code, st.sampled_from(["\n", "\r\n"]))
def test_any_code_survives_a_longer_fence(text, newline):
    assert suggestions(f"See\n````suggestion\n{text}\n````\nok".replace("\n", newline)) == [text]
