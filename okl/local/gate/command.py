"""`okl gate`. It uses argparse: importing the other commands' framework would outlast the check."""

import argparse
import os
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec

from okl.base.errors import Invalid, NotFound, OklError
from okl.engine.gate.output import as_text, shown
from okl.engine.gate.values import Report
from okl.local import git
from okl.local.client.config import Config, checkout_root
from okl.local.gate import changes, precommit, pushes
from okl.local.gate.client import check_changes
from okl.local.gate.review.switch import push_reader

COULD_NOT_CHECK, INTERRUPTED = 2, 130
_PUSH_ANYWAY = "To push without the gate, use `git push --no-verify`."
_NOTHING_UNCOMMITTED = "No uncommitted change was found. To check your commits, add `--base BRANCH`."


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="okl gate",
        formatter_class=partial(argparse.HelpFormatter, width=100),  # asking for the width costs imports
        description="Look for known mistakes in the lines that a change adds. By default: uncommitted work.",
        epilog="Exits 0 to pass, 1 for a blocking finding, 2 when it could not check.",
    )
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "range", nargs="?", metavar="BASE..TIP", help="commits to check; - reads a diff from standard input"
    )
    what.add_argument("--base", metavar="REF", help="all since the branch left REF, committed or not")
    what.add_argument("--staged", action="store_true", help="the staged changes")
    what.add_argument("--diff", metavar="FILE", help="a unified diff; - is standard input")
    what.add_argument("--pre-push", action="store_true", help="the refs that git gives a pre-push hook")
    what.add_argument(
        "--pre-commit", nargs=argparse.REMAINDER, help="what the pre-commit framework names; give it last"
    )
    parser.add_argument("--format", choices=["text", "json", "sarif", "github"], default="text")
    parser.add_argument(
        "--json", dest="format", action="store_const", const="json", help="the same as --format json"
    )
    parser.add_argument("--repo", metavar="OWNER/NAME", help="by default, this checkout's")
    return parser


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    pushing = options.pre_push or (options.pre_commit is not None and precommit.is_push(os.environ))
    try:
        found = _changes(options)
        if pushing and not any(change.files or change.notice for change in found):
            return 0
        config = Config(repo=options.repo)
        report = check_changes(config, found)
    except KeyboardInterrupt:
        return INTERRUPTED
    except NotFound as error:  # a repository with no lessons yet is no reason to hold its pushes
        _could_not_check(error, pushing=False)
        return 0 if pushing else COULD_NOT_CHECK
    except Exception as error:  # Python's own exit code for a crash would read as a blocking finding
        return _could_not_check(error, pushing)
    note = f"\n{_PUSH_ANYWAY}" if pushing and report.exit_code == COULD_NOT_CHECK else ""
    print_report(report, options.format, note)
    if not arguments and not any(change.files for change in found):
        print(_NOTHING_UNCOMMITTED, file=sys.stderr)
    if pushing and report.exit_code == 0 and options.format == "text":
        _review(config, found, report)
    return report.exit_code


def _review(config: Config, found: list[changes.CheckoutChange], report: Report) -> None:
    if any(change.files for change in found) and (reader := push_reader(config.repo)):
        from okl.local.gate.review.pushes import review_push

        _print(review_push(config, found, reader, report))


def _changes(options: argparse.Namespace) -> list[changes.CheckoutChange]:
    if options.pre_push:  # git starts the hook at the top of the checkout, or in a bare repository
        updates = pushes.updates_in(_read("-").decode(errors="replace"))
        return pushes.pushed_changes(Path.cwd(), updates, os.environ.get(pushes.REMOTE))
    if options.pre_commit is not None:
        return precommit.named_changes(git.root(), options.pre_commit, os.environ)
    return named_change(options.range, options.base, options.staged, options.diff)


def named_change(
    commits: str | None, base: str | None, staged: bool, diff: str | None
) -> list[changes.CheckoutChange]:
    if diff or commits == "-":
        return [changes.given_diff(Path(checkout_root(".") or "."), _read(diff or "-"))]
    root = git.root()
    if commits:
        return [changes.commit_range(root, commits)]
    return [changes.staged(root) if staged else changes.working_tree(root, base)]


def print_report(report: Report, style: str, note: str = "") -> None:
    _print(_rendered(report, style) + note)


def _read(name: str) -> bytes:
    try:
        with open(0 if name == "-" else name, "rb") as file:
            return file.read(changes.LARGEST_DIFF + 1)
    except OSError as error:
        raise Invalid(f"Cannot read {name}: {error.strerror}.") from None


def _rendered(report: Report, style: str) -> str:
    if style == "text":
        return as_text(report)
    if style == "json":
        return msgspec.json.format(msgspec.json.encode(report)).decode()
    from okl.engine.gate import formats

    return formats.as_sarif(report) if style == "sarif" else formats.as_annotations(report)


def _print(text: str) -> None:
    """In UTF-8 whatever the locale; a reader that has gone does not change the verdict."""
    with suppress(BrokenPipeError), open(1, "wb", closefd=False) as out:
        out.write(f"{text}\n".encode(errors="replace"))


def _could_not_check(error: Exception, pushing: bool) -> int:
    cause = shown(str(error) if isinstance(error, OklError) else f"{type(error).__name__}: {error}")
    print(f"okl gate: could not check. {cause}", file=sys.stderr)
    if pushing:
        print(f"`okl doctor` tests the set-up. {_PUSH_ANYWAY}", file=sys.stderr)
    return COULD_NOT_CHECK
