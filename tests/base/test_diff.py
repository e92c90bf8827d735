import difflib
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okl.base.diff import parse_diff, parse_hunks
from okl.base.errors import Invalid
from okl.local import git

ODD_NAMES = [
    "naïve file.py",
    'say "hi".py',
    "tab\there.py",
    "new\nline.py",
    "a b/c b/d.py",
    "back\\slash",
    "-x",
]
SIMPLE = "--- a/x.py\n+++ b/x.py\n@@ -1,2 +1,3 @@\n one\n \n+two\n"


def staged(checkout, *options):
    checkout.git("add", "-A")
    return parse_diff(git.run(*options, "diff", "--cached", "-M", cwd=checkout.path))


@pytest.mark.parametrize(
    "setting", ["core.quotepath=on", "core.quotepath=off", "diff.noprefix=true", "diff.mnemonicPrefix=true"]
)
def test_odd_names_survive_any_prefix_and_quoting(checkout, setting):
    for name in ODD_NAMES:
        checkout.write(name, "x\n")
    files = staged(checkout, "-c", setting)
    assert {file.path: file.added() for file in files} == {name: [(1, "x")] for name in ODD_NAMES}


def test_renames_binaries_deletions_and_empty_files(checkout):
    checkout.commit({"gone.txt": "bye\n"})
    checkout.git("mv", "old.py", "né w.py")
    checkout.git("rm", "gone.txt")
    checkout.write("logo.png", b"\x00\x01")
    checkout.write("empty one", "")
    assert [(file.path, file.status, file.old_path, file.binary) for file in staged(checkout)] == [
        ("empty one", "added", None, False),
        ("gone.txt", "deleted", None, False),
        ("logo.png", "added", None, True),
        ("né w.py", "renamed", "old.py", False),
    ]


def test_mailed_patches_are_read_without_their_message_and_signature(checkout):
    checkout.commit({"a.py": "one\n"}, "-m", "- a list\n+ in the message")
    [file] = parse_diff(checkout.git("format-patch", "-1", "--stdout"))
    assert (file.added(), file.removed()) == ([(1, "one")], [])


@pytest.mark.parametrize(
    "text",
    [
        SIMPLE.replace("\n", "\r\n"),
        "\ufeff" + SIMPLE,
        SIMPLE.replace("\n \n", "\n\n"),
        SIMPLE.rstrip(),
        SIMPLE.replace(".py", ".py  "),
        f"Title\n\n{SIMPLE}\n\n",
    ],
)
def test_a_diff_as_editors_save_it(text):
    assert parse_diff(text) == parse_diff(SIMPLE)


def test_only_a_line_feed_ends_a_line():
    [hunk] = parse_hunks("@@ -1 +1,2 @@ def f():\n-a\n\\ No newline at end of file\n+a\x0cb\u2028c\n+d")
    assert (hunk.heading, hunk.added(), hunk.truncated) == (
        "def f():",
        [(1, "a\x0cb\u2028c"), (2, "d")],
        False,
    )


def test_a_truncated_hunk_does_not_swallow_the_next_file():
    first, second = parse_diff("--- a/w\n+++ b/w\n@@ -5,9 +5,9 @@\n x\n+y\n" + SIMPLE)
    assert (first.added(), first.hunks[0].truncated, second.path) == ([(6, "y")], True, "x.py")


def test_lines_beyond_the_headers_count_are_still_seen():
    assert parse_diff(SIMPLE + "+three\n")[0].added() == [(3, "two"), (4, "three")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hello", "not a unified diff"),
        ("\x1b[1mdiff --git a/x b/x", "colour"),
        ("@@ -1 +1 @@\n+x", "no file header"),
        (SIMPLE.replace("\n", "\r"), "carriage returns"),
        (SIMPLE.encode("utf-16").decode(errors="replace"), "UTF-16"),
        ("diff --cc x.py", "combined"),
        ("--- a/x\n+++ b/x\n@@ nonsense @@", "Line 3"),
    ],
)
def test_what_is_not_a_diff_is_refused(text, cause):
    with pytest.raises(Invalid, match=cause):
        parse_diff(text)


LINES = st.lists(
    st.sampled_from(["a", "b", "", " ", "-- a/x", "++ b/x", "@@ -1 +1 @@", "- ", "-", "\\ x"]), max_size=8
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(LINES, LINES, st.integers(0, 3))
def test_added_and_removed_lines_account_for_the_whole_change(old, new, context):
    diff = "".join(
        f"{line}\n" for line in difflib.unified_diff(old, new, "a/f", "b/f", n=context, lineterm="")
    )
    files = parse_diff(diff + SIMPLE)
    added, removed = (dict(files[0].added()), dict(files[0].removed())) if diff else ({}, {})
    assert [file.path for file in files] == ["f"] * bool(diff) + ["x.py"]
    assert all(new[number - 1] == text for number, text in added.items())
    kept = [line for number, line in enumerate(old, 1) if number not in removed]
    assert kept == [line for number, line in enumerate(new, 1) if number not in added]


PIECES = [
    "diff --git ",
    "--- ",
    "+++ ",
    "@@ -1 +1 @@",
    "\n",
    '"',
    "\\3",
    "a/",
    "index ",
    "rename to ",
    "+",
    " ",
    "é",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_is_read_or_refused(text):
    with suppress(Invalid):
        assert all(file.path for file in parse_diff(text))
