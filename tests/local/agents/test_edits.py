import difflib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okl.local.agents.edits import edits_of

BEFORE = "def a():\n    return 1\n\ndef b():\n    return 1\n"


@pytest.fixture
def edit(tmp_path):
    (tmp_path / "m.py").write_bytes(BEFORE.replace("\n", "\r\n").encode("utf-8-sig"))
    return lambda **arguments: edits_of(arguments, str(tmp_path))


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


@pytest.mark.parametrize(
    ("arguments", "after"),
    [
        ({"old_string": "return 1", "new_string": "return 2"}, BEFORE.replace("1", "2", 1)),
        ({"old_str": "1\r\n\r\n", "new_str": "2\r\n\r\n"}, BEFORE.replace("1", "2", 1)),
        ({"old_string": "1", "new_string": "2", "replace_all": True}, BEFORE.replace("1", "2")),
        (
            {"edits": [{"old_string": "a(", "new_string": "c("}, {"old_string": "c(", "new_string": "d("}]},
            BEFORE.replace("a(", "d("),
        ),
        ({"content": "x = 1\n"}, "x = 1\n"),
    ],
)
def test_what_a_file_holds_after_an_edit(edit, arguments, after):
    [made] = edit(file_path="m.py", **arguments)
    assert (made.before, made.after) == (BEFORE, after)


def test_an_edit_that_does_not_fit_has_no_result(edit):
    assert edit(path="m.py", old_str="absent", new_str="x")[0].after is None
    assert edit(command=patch("*** Update File: m.py", "@@", "-absent", "+x"))[0].after is None


def test_a_patch_adds_moves_and_finds_its_place_by_the_anchor(edit, tmp_path):
    new, moved = edit(
        command=patch(
            "*** Add File: new file.py",
            "+x = 1",
            "*** Delete File: old.py",
            "*** Update File: m.py",
            "*** Move to: n.py",
            "@@ def b():",
            "-    return 1",
            "+    return 2",
            "*** End of File",
        )
    )
    assert (new.path, new.after) == (str(tmp_path / "new file.py"), "x = 1\n")
    assert (moved.path, moved.after) == (str(tmp_path / "n.py"), BEFORE[:-2] + "2\n")


distinct_lines = st.lists(st.sampled_from([f"line {n}" for n in range(12)] + [""]), unique=True, min_size=1)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(old=distinct_lines, new=distinct_lines)
def test_a_patch_made_from_two_texts_turns_one_into_the_other(tmp_path_factory, old, new):
    folder = tmp_path_factory.getbasetemp()
    before, after = ("".join(f"{line}\n" for line in lines) for lines in (old, new))
    (folder / "patched").write_text(before)
    hunks = ["@@" if line[0] == "@" else line for line in difflib.unified_diff(old, new, n=1, lineterm="")]

    [made] = edits_of({"input": patch("*** Update File: patched", *hunks[2:])}, str(folder))
    assert made.after == after
