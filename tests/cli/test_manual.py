"""The manual's links lead somewhere, and its commands and options exist."""

import re
from pathlib import Path

import pytest

from okl.cli.main import build

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
# These two parse their own arguments.
DIRECT = ("gate", "hook")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands_in(page):
    text = page.read_text()
    scripts = "\n".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    return [
        *re.findall(r"`okl ([a-z][^`]*)`", text),
        *re.findall(r"^\$ okl (.*)", text, re.MULTILINE),
        *re.findall(r"^okl ([^#\n]*)", scripts, re.MULTILINE),
    ]


@every_page
def test_links_lead_to_a_file_and_a_heading(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@every_page
def test_commands_and_their_options_exist(page):
    app = build()
    for line in commands_in(page):
        if (words := line.split())[0] in DIRECT:
            continue
        names, apps, rest = app.parse_commands(words)
        assert names, line
        if options := {word for word in rest if word.startswith("--")}:
            arguments = apps[-1].assemble_argument_collection()
            assert options <= {name for each in arguments for name in each.names}, line
