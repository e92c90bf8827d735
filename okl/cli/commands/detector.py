"""`okl detector`: the patterns that find a lesson's mistake in a change."""

from typing import Annotated, Any, Literal

from cyclopts import App, Parameter

from okl.base.errors import Invalid
from okl.cli.lessons import lesson_route
from okl.cli.options import JsonOption, LessonArgument, RepoOption, connect
from okl.cli.output import counted, print_json, print_table, say
from okl.engine.detectors.levels import HAS_EARNED_BLOCK
from okl.engine.gate.values import Detector, DetectorKind, Level, Within
from okl.engine.lessons.values import LIVE

command = App(help="Write and try the patterns that find a lesson's mistake, and let them block.")

PatternArgument = Annotated[
    str,
    Parameter(
        help="An ast-grep pattern, an RE2 regex (also for `required`), or paths (for `companion` and `frozen`). "
        "Put it in single quotes.",
        allow_leading_hyphen=True,
    ),
]
KindOption = Annotated[DetectorKind, Parameter(help="How the pattern is read.")]
LanguageOption = Annotated[str | None, Parameter(help="Look only at files in this language.")]
PathsOption = Annotated[
    list[str] | None, Parameter(name="--path", help="Look only here, as in .gitignore. May be repeated.")
]
WithinOption = Annotated[Within, Parameter(help="Where a regex may match.")]
UnlessOption = Annotated[str | None, Parameter(help="A regex that clears the lines it matches.")]
_MOST_SHOWN = 50


@command.command(name="list")
def list_detectors(*, repo: RepoOption = None, json: JsonOption = False) -> None:
    """List the repository's detectors."""
    client = connect(repo)
    found = client.get("/detectors", repo=client.config.repo)
    if json:
        print_json(found)
    elif found:
        print_table(("Lesson", "Level", "Backtest", "Saves", "Findings", "Rule"), map(_row, found))
        say(
            "Saves: the later review comments that it would have caught. `okl detector show ID` has its pattern."
        )
    else:
        say("No detectors yet. okl drafts them from merged reviews, and `okl detector set` adds your own.")


@command.command
def show(lesson: LessonArgument, *, json: JsonOption = False) -> None:
    """Show a lesson's detector, why it is at its level, and what it would have caught."""
    _describe(connect().get(lesson_route(lesson, "detector")), json)


@command.command(name="set")
def set_detector(
    lesson: LessonArgument,
    pattern: PatternArgument,
    *,
    kind: KindOption = "ast",
    language: LanguageOption = None,
    paths: PathsOption = None,
    within: WithinOption = "anywhere",
    unless: UnlessOption = None,
    level: Annotated[Level | None, Parameter(help="Left out, the detector earns its level.")] = None,
    json: JsonOption = False,
) -> None:
    """Give a lesson a pattern, in place of any that it has."""
    given = {"kind": kind, "pattern": pattern, "language": language, "paths": paths, "level": level}
    body = given | {"within": within, "unless": unless}
    _describe(connect().call("PUT", lesson_route(lesson, "detector"), body), json)


@command.command(name="test")
def try_detector(
    lesson: Annotated[str | None, Parameter(help="The lesson whose detector to try.")] = None,
    *,
    pattern: Annotated[
        str | None, Parameter(help="Try this pattern instead. Needs no server.", allow_leading_hyphen=True)
    ] = None,
    kind: KindOption = "ast",
    language: LanguageOption = None,
    paths: PathsOption = None,
    within: WithinOption = "anywhere",
    unless: UnlessOption = None,
    json: JsonOption = False,
) -> None:
    """Show what a pattern would flag in this checkout today, if all of it were new."""
    import msgspec

    from okl.local import git
    from okl.local.detectors.checkout import try_on_checkout

    if (lesson is None) == (pattern is None):
        raise Invalid("Give either a lesson's id or --pattern.")
    given = {"kind": kind, "pattern": pattern, "language": language, "paths": paths or []}
    given |= {"within": within, "unless": unless}
    fields = connect().get(lesson_route(lesson, "detector")) if lesson else given
    trial = try_on_checkout(msgspec.convert(fields, Detector), git.root())
    if json:
        return print_json(msgspec.to_builtins(trial))
    for hit in trial.hits[:_MOST_SHOWN]:
        say(f"{hit.path}:{hit.line}: {hit.code}")
    for gap in trial.unchecked:
        say(f"Not checked: {gap.path}: {gap.reason}")
    more = " --json lists them all." if len(trial.hits) > _MOST_SHOWN else ""
    files = len({hit.path for hit in trial.hits})
    return say(f"{counted(len(trial.hits), 'finding')} in {files} of {counted(trial.files, 'file')}.{more}")


@command.command
def enforce(
    lesson: LessonArgument,
    *,
    level: Annotated[
        Literal["block", "warn", "shadow", "auto"], Parameter(help="`auto` lets it earn its level again.")
    ] = "block",
    json: JsonOption = False,
) -> None:
    """Make a lesson's detector block, or set another level."""
    _describe(connect().post(lesson_route(lesson, "detector/enforce"), {"level": level}), json)


@command.command
def dismiss(
    lesson: LessonArgument,
    reason: Annotated[str, Parameter(help="Why the finding is wrong.")],
    *,
    pr: Annotated[int | None, Parameter(help="The pull request whose findings are wrong.")] = None,
    json: JsonOption = False,
) -> None:
    """Report a wrong finding. Dismissals lower a detector's level."""
    _describe(connect().post(lesson_route(lesson, "detector/dismiss"), {"reason": reason, "pr": pr}), json)


@command.command
def remove(lesson: LessonArgument) -> None:
    """Remove a lesson's detector. okl drafts no other for it."""
    connect().call("DELETE", lesson_route(lesson, "detector"))
    say("Removed. The lesson is still briefed.")


def _row(detector: dict[str, Any]) -> tuple[object, ...]:
    backtest = detector["backtest"] or {}
    saved = f"{len(backtest['caught'])} of {backtest['later']}" if backtest.get("later") else ""
    outcome, findings = backtest.get("outcome", "waiting"), sum(detector["findings"].values())
    state = "" if detector["lesson_state"] in LIVE else f"[{detector['lesson_state']}] "
    return detector["lesson_id"], detector["level"], outcome, saved, findings, state + detector["title"]


def _describe(detector: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(detector)
        return
    backtest = detector["backtest"]
    within = detector["within"] != "anywhere" and f"within {detector['within']}"
    unless = detector["unless"] and f"unless {detector['unless']}"
    scope = filter(None, [detector["kind"], detector["language"], *detector["paths"], within, unless])
    say(f"{detector['lesson_id']} {detector['title']}", "bold")
    say(f"Pattern:  {detector['pattern']}  ({', '.join(scope)})")
    say(f"Level:    {detector['level']}: {detector['reason']}")
    if detector["reason"] == HAS_EARNED_BLOCK:
        say(f"          `okl detector enforce {detector['lesson_id']}` lets it block.")
    say(f"Backtest: {backtest['outcome']}: {backtest['reason']}" if backtest else "Backtest: waiting")
    if detector["findings"]:
        say("Findings: " + ", ".join(f"{count} {fate}" for fate, count in detector["findings"].items()))
    if backtest:
        _print_history(backtest)


def _print_history(backtest: dict[str, Any]) -> None:
    caught, merged = backtest.get("caught", []), backtest["merged"]
    say("\nWhat would this have caught?", "bold")
    say(f"{len(caught)} of {counted(backtest.get('later', 0), 'later review comment')} on this lesson")
    for comment in caught:
        say(f"  #{comment['pr']} {comment['path']}  {comment['url']}")
    seen = (
        "git history" if backtest.get("commit") else "what the server has seen; `okl learn` tries all commits"
    )
    say(
        f"{merged['places_hit']} of {counted(merged['places'], 'other change')} since the rule came up ({seen})"
    )
    for hit in merged["hits"]:
        where = f"#{hit['pr']}" if hit["pr"] else hit.get("commit", "")
        say(f"  {where} {hit['path']}:{hit['line']}: {hit['code']}")
    if (branch := backtest["branch"]) and branch["hits"]:
        say(
            f"{counted(branch['places_hit'], 'file')} on the default branch, which may be older than the rule"
        )
        for hit in branch["hits"]:
            say(f"  {hit['path']}:{hit['line']}: {hit['code']}")
