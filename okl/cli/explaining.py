"""What `okl explain` and `okl ci` read and print."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import msgspec

from okl.base.errors import Invalid, OklError
from okl.cli.output import counted, print_json, printable, say
from okl.engine.ci.explain import Explanation, explain
from okl.local.agents.briefings import Briefings
from okl.local.client.config import Config
from okl.local.client.http import Client

_PATIENCE = 5


@contextmanager
def opened(log: Path | None) -> Iterator[IO[bytes]]:
    if log is None or str(log) == "-":
        if log is None and sys.stdin.isatty():
            raise Invalid("Name a log file, or pipe a log in.")
        yield sys.stdin.buffer
        return
    try:
        file = log.open("rb")
    except OSError as error:
        raise Invalid(f"Cannot read {log}: {error.strerror}.") from None
    with file:
        if file.peek().startswith((b"\x1f\x8b\x08", b"PK\x03\x04")):
            raise Invalid(f"{log} is compressed. Pipe its text in, as from `zcat` or `unzip -p`.")
        yield file


def explain_log(log: Path | None, repo: str | None, as_json: bool) -> None:
    with opened(log) as file:
        found = explain(file)
    known = _what_is_known(found, repo)
    if as_json:
        print_json(msgspec.to_builtins(found) | known)
        return
    _print_excerpt(found)
    if (history := known["history"]) and history["failures"]:
        say(f"\nSeen in CI on {counted(history['failures'], 'commit')}: {_outcomes(history)}.")
    for lesson in known["lessons"]:
        say("\n" + lesson["card"])
    if found.fingerprint and not known["lessons"] and not known["notices"]:
        say("\nNo lesson matches this failure.")
    for notice in known["notices"]:
        print(f"\n{printable(notice)}", file=sys.stderr)


def _print_excerpt(found: Explanation) -> None:
    if not found.excerpt:
        say("The log is empty.")
    for entry in found.excerpt:
        is_cause = any(cause in entry.text or cause.startswith(entry.text.strip()) for cause in found.causes)
        say(f"{entry.line:>{len(str(found.excerpt[-1].line))}}  {entry.text}", "bold red" if is_cause else "")
    if found.abridged:
        say(
            "\nThis log is long, so only its end, its failed steps and its most alarming parts were read.",
            "dim",
        )
    if found.fingerprint:
        say(f"\nFingerprint: {found.fingerprint}", "dim")


def print_limits(failures: list[dict[str, Any]]) -> None:
    """Why some of the listed failures cannot become lessons."""
    if any(not each["fingerprint"] for each in failures):
        say(
            "\nA failure with no cause teaches little. Connect okl to GitHub, or send logs with `okl ci send`."
        )
    if unread := sum(each.get("unread_fixes", 0) for each in failures):
        say(f"\nOn {counted(unread, 'commit')} the fix taught nothing: it has 300 files or more, or is gone.")


def _outcomes(history: dict[str, Any]) -> str:
    names = {"fixed": "fixed", "flaky": "flaky", "on_base": "also on the base branch"}
    return (
        ", ".join(f"{history[key]} {name}" for key, name in names.items() if history[key]) or "none fixed yet"
    )


def _what_is_known(found: Explanation, repo: str | None) -> dict[str, Any]:
    known: dict[str, Any] = {"lessons": [], "history": None, "notices": []}
    if not found.fingerprint:
        return known
    try:
        config = Config(repo=repo)
        briefings = Briefings(config, "cli", _PATIENCE)
        briefing = briefings.ask(error="\n".join(found.causes), fingerprint=found.fingerprint, limit=3)
        known.update(lessons=briefing["lessons"], notices=briefing["notices"])
        known["history"] = briefings.from_server(
            lambda: Client(config, _PATIENCE).get(
                "/ci/history", repo=config.repo, fingerprint=found.fingerprint
            )
        )
    except OklError as error:
        known["notices"] = [f"Lessons were not checked. {error}"]
    return known
