import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okl.engine.threads.suggestions import anchored, suggestions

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


@quick
@given(code, st.sampled_from(["\n", "\r\n"]))
def test_any_code_survives_a_longer_fence(text, newline):
    assert suggestions(f"See\n````suggestion\n{text}\n````\nok".replace("\n", newline)) == [text]
