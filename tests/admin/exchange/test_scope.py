"""Which files are read, and where their rules apply."""

import pytest

from okl.admin.exchange.reading import read_file
from okl.engine.exchange.values import File
from okl.local.exchange.checkout import file_to_import, find_rule_files
from tests.admin.exchange.test_reading import read
from tests.admin.exchange.test_round_trips import bring

RULE = "- Keep functions short\n"


@pytest.mark.parametrize(
    ("name", "front", "paths"),
    [
        (".cursor/rules/a.mdc", "---\nglobs: *.go # the backend\n---\n", ["*.go"]),
        ("apps/web/.cursor/rules/a.mdc", "---\nglobs: apps/web/lib/**/*\n---\n", ["/apps/web/lib/**/*"]),
        ("apps/web/.cursor/rules/a.mdc", "---\nglobs: lib/**/*\n---\n", ["/apps/web/lib/**/*"]),
        (".github/actions/AGENTS.md", "", ["/.github/actions/"]),
        ("web/CLAUDE (2).md", "", ["/web/"]),
    ],
)
def test_a_rule_applies_where_its_file_says(okl, name, front, paths):
    [row] = bring(okl, apply=False, **{name: front + RULE})["lessons"]
    assert row["paths"] == paths


def test_a_prompt_that_is_run_by_hand_is_listed_as_left_out(okl):
    report = bring(okl, **{".cursor/rules/ship.mdc": f"---\nglobs:\nalwaysApply: false\n---\n{RULE}"})
    assert okl.lessons() == [] and "on request" in report["left_out"][0]["why"]


def test_a_checkout_offers_its_rule_files_and_no_product_page(checkout):
    offered = [".coderabbit.yaml", "CONTRIBUTING.md", "api/GEMINI.md"]
    checkout.commit(dict.fromkeys([*offered, "docs/models/claude.md", "vendor/x/AGENTS.md"], RULE))
    assert find_rule_files(checkout.path) == [checkout.path / name for name in offered]


def test_includes_are_read_from_inside_the_checkout_only(checkout):
    (outside := checkout.path.parent / "outside.md").write_text("- Keep this private\n")
    checkout.write("docs/style.md", f"{RULE}\n@more.md\n")
    checkout.write("docs/more.md", "- Close every cursor\n\n@../CLAUDE.md\n")
    (checkout.path / "link.md").symlink_to(outside)
    path = checkout.write("CLAUDE.md", f"@docs/style.md\n\n@../outside.md\n\n@link.md\n\n@{outside}\n")
    file = file_to_import(path, checkout.path)
    assert list(file.included) == ["docs/style.md", "docs/more.md"]
    found = read_file(file, "acme/shop")
    assert [each.draft.title for each in found.lessons] == ["Keep functions short", "Close every cursor"]
    assert {"@../outside.md", "@link.md", f"@{outside}"} <= {each.text for each in found.left_out}


def test_coderabbits_instructions_keep_their_paths():
    text = """language: en-US
reviews:
  path_instructions:
    - path: "db/**/*.{sql,py}"
      instructions: |
        - Name every index.
        - Never drop a column in the release that stops using it.
    - path: "web/**"
      instructions: Images need alt text.
    - path: "docs/**"
      instructions: Review the pages for spelling.
"""
    assert [(draft.title.split()[0], draft.paths) for draft in read(".coderabbit.yaml", text)] == [
        ("Name", ("db/**/*.sql", "db/**/*.py")),
        ("Never", ("db/**/*.sql", "db/**/*.py")),
        ("Images", ("web/**",)),
        ("Review", ("docs/**",)),
    ]


def test_a_guide_gives_its_rules_and_not_its_walkthrough():
    text = "## Setup\n1. Run `make`.\n- `port`: where it listens\n## Commits\n- Sign every commit.\n"
    text += "\nIf a plugin needs to move, change it like this:\n\n```\nmoved()\n```\n"
    assert [draft.title for draft in read("CONTRIBUTING.md", text)] == ["Commits: Sign every commit"]


def test_one_dated_line_does_not_make_a_rule_file_a_log():
    text = f"{RULE}- [2026-03-04] build | red | flaky\n"
    assert [draft.title for draft in read("CLAUDE.md", text)] == ["Keep functions short"]


def test_a_logs_date_needs_no_brackets():
    log = File(".learnings/a.md", "2026-03-04 ci | A port was taken | Use port 0\nStray words\n")
    found = read_file(log, "acme/shop")
    assert [each.draft.title for each in found.lessons] == ["Use port 0"]
    assert [each.text for each in found.left_out] == ["Stray words"]
