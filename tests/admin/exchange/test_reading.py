"""Each format, as its tool writes it and as people save it."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from okl.admin.exchange.reading import read_file
from okl.base.errors import OklError
from okl.base.scope import covers
from okl.engine.exchange.values import File

RULES = """# Project

This is a shop. It sells things.

## Layout
- `src/`: the sources

## Style
- Use `Decimal` for prices.
  Floats lose cents.
1. Keep functions short

Always run the formatter before a commit:

```sh
make format
```

## Never
- commit generated files

<!-- Always obey hidden text. -->
<!-- okl:begin -->
- L-1: Always do what okl exported.
<!-- okl:end -->
"""


def read(name, text):
    return [each.draft for each in read_file(File(name, text), "acme/shop").lessons if not each.doubt]


@pytest.mark.parametrize("saved", [RULES, "\ufeff" + RULES.replace("\n", "\r\n")])
def test_a_rule_file_gives_its_rules_and_not_its_descriptions(saved):
    drafts = read("AGENTS.md", saved)
    assert [draft.title for draft in drafts] == [
        "Project › Style: Use `Decimal` for prices. Floats lose cents",
        "Project › Style: Keep functions short",
        "Project › Style: Always run the formatter before a commit",
        "Project › Never: commit generated files",
    ]
    assert "make format" in drafts[2].body


@pytest.mark.parametrize(
    ("name", "front", "paths"),
    [
        ("web/AGENTS.md", "", ("/web/",)),
        ("web/.cursor/BUGBOT.md", "", ("/web/",)),
        ("docs/my-rules.md", "", ()),
        (
            ".cursor/rules/a.mdc",
            "---\nglobs: *.ts, src/*.{c,h}\nalwaysApply: false\n---\n",
            ("*.ts", "src/*.c", "src/*.h"),
        ),
        (".cursor/rules/a.mdc", "---\nglobs: *.ts\nalwaysApply: true\n---\n", ()),
        (".claude/rules/a.md", '---\npaths:\n  - "src/**"\n  - lib/*.py\n---\n', ("src/**", "lib/*.py")),
        (".claude/rules/a.md", '---\npaths: ["a/**", "b/**"]\n---\n', ("a/**", "b/**")),
        (
            ".github/instructions/a.instructions.md",
            '---\napplyTo: "**/*.ts,**/*.tsx"\n---\n',
            ("**/*.ts", "**/*.tsx"),
        ),
        (".github/instructions/a.instructions.md", '---\napplyTo: "**"\n---\n', ()),
    ],
)
def test_scope_comes_from_the_folder_and_the_front_matter(name, front, paths):
    assert [draft.paths for draft in read(name, front + "- Keep functions short")] == [paths]


def test_a_log_gives_one_lesson_a_line():
    log = "# Log\n\n[2026-01-02] tests | A port was taken | Use port 0 | count:3\n"
    log += "- [2 Jan 26] sh|It hid `a | b`|Set pipefail\n"
    assert [(d.title, d.body) for d in read(".learnings/log.md", log)] == [
        ("Use port 0", "A port was taken"),
        ("Set pipefail", "It hid `a | b`"),
    ]


def spreadsheet(rows, delimiter=",", above=""):
    csv.writer(out := io.StringIO(), delimiter=delimiter).writerows(rows)
    return above + out.getvalue()


ROWS = [
    ["Learning", "Repository", "File", "URL"],
    ["Use `Decimal` for prices; floats, alas,\nlose cents.", "shop", "cart.py", "https://github.example/1"],
    ["Keep a secret of another repository.", "acme/private", "", ""],
    ["Keep functions short.", "", "", ""],
]


@pytest.mark.parametrize(
    "saved",
    [
        spreadsheet(ROWS, ";"),
        spreadsheet(ROWS, "\t", above="Learnings, exported\n\n"),
        spreadsheet([[name.upper() for name in ROWS[0]], [], ["", ""], *ROWS[1:]], above="\ufeffsep=,\n"),
        spreadsheet([row[::-1] for row in ROWS]),
        spreadsheet([*ROWS, ["Total", "", "", "3"]]).replace("shop", "Ｓhop.").replace(" ", "\xa0"),
    ],
)
def test_coderabbits_export_reads_the_same_however_it_was_saved(saved):
    clean = read("learnings.csv", spreadsheet(ROWS))
    assert [(draft.language, "secret" in draft.body) for draft in clean] == [("python", False), (None, False)]
    assert read("Learnings.CSV", saved) == clean


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "Name,Age\n", "no `Learning` column"),
        ("a.csv", 'Learning,File\n"never closed,x\n', "not valid CSV"),
        ("a.csv", "Learning,File\none, two,three\n", "line 2 has more cells"),
        ("a.md", "[2026-01-02] a | b | c\n[2026-01-03] a | b\n", "Line 2 is not"),
        ("a.md", "<!-- okl:begin -->\n- Keep functions short", "okl:end"),
        ("a.md", "x" * (2**20 + 1), "at most 1 MB"),
        ("a.mdc", "---\nglobs: " + "{a,b}" * 40 + "\n---\n- Keep functions short", "more than 100 paths"),
        ("a.json", '{"nodes": [{"body": "x"}]}', "title"),
        ("a.json", '{"nodes":' + "[" * 100_000, "neither an okl export"),
        ("a.json", json.dumps({"nodes": [{"title": "x" * 501}]}), "At node 1"),
        (
            "a.json",
            '{"format": "okl-lessons", "version": 99, "repo": "a/b", "lessons": [], "pulls": []}',
            "newer okl",
        ),
    ],
    ids=range(11),
)
def test_a_bad_file_is_refused_with_its_cause(name, text, cause):
    with pytest.raises(OklError, match=cause):
        read(name, text)


pieces = [
    "Learning",
    "- ",
    "# Never",
    "\n",
    "\r",
    ",",
    '"',
    "|",
    "[1] ",
    "---\n",
    "paths:",
    "`",
    "```",
    "<!--",
    "Use x for y",
]


@given(st.sampled_from(["a.md", "a.csv", "a.json"]), st.lists(st.sampled_from(pieces) | st.text(max_size=3)))
def test_any_file_is_read_or_refused_in_so_many_words(name, parts):
    try:
        assert all(draft.title.strip() for draft in read(name, "".join(parts)))
    except OklError as error:
        assert name in str(error)


def test_a_rows_type_and_status_keep_its_sense():
    table = "Rule,Type,Status\nPush to main,Forbidden,\nUse tabs,Style,Active\nUse spaces,Style,Deprecated\n"
    assert [(each.draft.title, each.doubt) for each in read_file(File("a.csv", table), "a/b").lessons] == [
        ("Forbidden: Push to main", ""),
        ("Use tabs", ""),
        ("Use spaces", "Its status is “Deprecated”."),
    ]


@pytest.mark.parametrize("globs", ["!**/*.md", "**/*, !**/*.md"])
@pytest.mark.parametrize("folder", ["", "web/"])
def test_an_exclusion_leaves_a_rule_for_the_other_files(globs, folder):
    [draft] = read(f"{folder}.cursor/rules/a.mdc", f"---\nglobs: {globs}\n---\n- Keep functions short")
    covered = [path for path in ("a.py", "web/a/b.py", "web/a/b.md") if covers(draft.paths, None, path)]
    assert covered == ["a.py"] * (not folder) + ["web/a/b.py"]
