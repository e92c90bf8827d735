"""The commands that start without cyclopts read their arguments as it would."""

import shlex
import subprocess
import sys
from importlib import import_module
from inspect import signature

import pytest
from cyclopts import App

from okl.cli.output import print_table
from okl.cli.plain import PLAIN_COMMANDS, bound


def command(name):
    return import_module(f"okl.cli.commands.{name}").command


@pytest.mark.parametrize(
    "line",
    [
        ["brief"],
        ["brief", "--task", "add a clock"],
        ["brief", "--limit=3", "--task=- add a clock"],
        ["brief", "--path", "a.py", "add a clock", "--path=b.py", "--limit", "3", "--explain", "--json"],
        ["brief", "--error", "it broke", "--repo", "acme/shop", "--pr=7", "--budget", "500", "--checklist"],
        ["list", "--state", "active", "--state", "retired", "--kind", "ci", "--waiting", "--limit", "0"],
        ["brief", "--diff", "-", "--error=--", "--path=--", "--repo=", "a = b"],
        ["show", "--history", "L-4"],
    ],
)
def test_both_readers_agree(line):
    app, function = App(), command(line[0])
    app.default(function)
    plain, full = bound(function, line[1:]), app.parse_args(line[1:])[1]
    assert signature(function).bind(*plain.args, **plain.keywords).arguments == full.arguments


@pytest.mark.parametrize(
    "line",
    [
        *("show", "show L-1 L-2", "list --state new", "list --limit many", "list --wait", "brief --help"),
        *(
            "list --limit",
            "list --repo a/b --repo c/d",
            "list --json=no",
            "brief --error --json",
            "list -json",
        ),
        *(
            "brief 'add a clock' --task 'or a watch'",
            "brief --task 'add a clock' 'or a watch'",
            "brief '- add a clock'",
            "show --lesson L-1",
        ),
    ],
)
def test_help_mistakes_and_rare_forms_are_left_to_cyclopts(line):
    name, *arguments = shlex.split(line)
    assert bound(command(name), arguments) is None


def test_they_import_nothing_heavy():
    modules = ", ".join(f"okl.cli.commands.{name}" for name in PLAIN_COMMANDS)
    probe = f"import sys, okl.cli.main, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert not {"cyclopts", "rich", "msgspec", "numpy"} & set(loaded)


def test_in_a_pipe_a_row_is_one_line_without_terminal_codes(capsys):
    print_table(("Id", "Title"), [("L-10", "Two\nlines \x1b[31m"), ("L-9", "")])
    assert capsys.readouterr().out == "Id    Title\nL-10  Two lines [31m\nL-9\n"
