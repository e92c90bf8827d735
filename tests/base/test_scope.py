from hypothesis import assume, given
from hypothesis import strategies as st

from okl.base.errors import Invalid
from okl.base.scope import compiled_paths, covers, path_matcher

PATTERNS = st.lists(
    st.sampled_from(["a", "bc", "*", "**", "?", "/", "[ab]", "!", "\\*", " ", ".", "#"]), max_size=5
)
PATHS = st.lists(st.sampled_from(["a", "bc", "abc", "a.bc", "*", "a a"]), min_size=1, max_size=3).map(
    "/".join
)


@given(st.lists(PATTERNS.map("".join), min_size=1, max_size=2).map(tuple), PATHS)
def test_the_quick_refusal_never_changes_the_answer(patterns, path):
    try:
        expected = compiled_paths(patterns)(path)
    except Invalid:
        assume(False)
    assert path_matcher(patterns)(path) == expected


def test_a_cpp_scope_covers_headers_and_no_c_source():
    assert [covers((), "cpp", path) for path in ("a.cc", "a.h", "buffer.c")] == [True, True, False]
