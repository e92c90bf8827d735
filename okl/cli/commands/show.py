from okl.base.errors import Invalid, NotFound, OklError
from okl.cli.lessons import lesson_route, rulebook_instead
from okl.cli.output import print_json, say
from okl.cli.rendering import Json, print_outcome, print_wording
from okl.local.client.config import Config
from okl.local.client.http import Client
from okl.local.rulebook.compiled import described

_CHECKED_BY = {
    None: "No detector was checking for it",
    "shadow": "Its detector was in shadow, so it warned nobody",
    "warn": "Its detector was set to warn",
    "block": "Its detector was set to block",
}
_VERDICTS = {
    "holds": "Nothing that was found there contradicts it.",
    "outdated": "It is outdated by this line.",
    "documented": "It is already written down.",
    "linted": "A linter already checks it.",
}


def command(lesson: str, /, *, history: bool = False, json: bool = False) -> None:
    """Show a lesson, and why it is in its state.

    Parameters
    ----------
    lesson
        The lesson's id, such as L-42.
    history
        Also list every change, with the numbers that `okl undo` takes.
    json
        Print JSON, for programs.
    """
    client = Client(Config())
    may_be_committed = client.config.has_rulebook and not (json or history)
    try:
        if may_be_committed:  # on a server that lacks the repository, its ids name other lessons
            client.get("/repo", repo=client.config.repo)
        found = client.get(lesson_route(lesson))
    except OklError as error:
        missed = NotFound() if isinstance(error, Invalid) else error  # a committed rule may have any name
        if not (may_be_committed and (content := rulebook_instead(client.config, missed))):
            raise
        say(described(client.config.root, content, lesson))
        return
    if json:
        print_json(found)
        return
    print_outcome(found, as_json=False)
    scope = ", ".join(filter(None, [found["language"], *found["paths"]])) or "everywhere"
    facts = [found["repo"], found["kind"], f"{found['severity']} severity", f"applies to {scope}"]
    facts += [f"confidence {found['confidence']:.2f}", *["shared"] * found["shared"]]
    say("; ".join(facts), "dim")
    print_wording(found)
    _section("In the repository", _checkup(found))
    _section("Sources", [_source(source) for source in found["sources"]])
    _section("It came back after the lesson was live", [_recurrence(each) for each in found["recurrences"]])
    _section("Signals", [_signal(signal) for signal in found["signals"]])
    _section("Links", [f"{link['kind']}: {link['id']}  {link['title']}" for link in found["links"]])
    if history:
        _section("History", [_change(change) for change in found["history"]])


def _section(heading: str, lines: list[str]) -> None:
    if lines:
        say(f"\n{heading}:", "bold")
        say("\n".join(f"  {line}" for line in lines))


def _checkup(lesson: Json) -> list[str]:
    if not (verdict := _VERDICTS.get(lesson.get("checked", ""))):
        return []
    line = lesson["checked_by"]
    return [verdict, *([f"{line['file']}:{line['line']}: {line['text']}"] if line else [])]


def _source(source: Json) -> str:
    marks = {
        "untrusted": not source["trusted"],
        "withdrawn": source["withdrawn"],
        "resolved": source["resolved"],
        "fix applied": source["applied"],
    }
    notes = ", ".join([source["pull"], *(mark for mark, holds in marks.items() if holds)])
    place = f"#{source['pr']}" if source["pr"] else source["branch"] or source["kind"]
    return f"[{source['id']}] {place} by {source['author']} ({notes})  {source['url']}"


def _recurrence(again: Json) -> str:
    return f"{again['at'][:10]} on #{again['pr']}. {_CHECKED_BY.get(again['checked_by'], _CHECKED_BY[None])}."


def _signal(signal: Json) -> str:
    return (
        f"{signal['at'][:10]} {signal['kind'].replace('_', ' ')} {signal['person']} {signal['note']}".rstrip()
    )


def _in_short(value: Json | list[str] | str | None) -> str:
    if isinstance(value, dict):  # an example
        value = value.get("after") or value["before"]
    text = value if isinstance(value, str) else ", ".join(value or ())
    return repr(text[:60]) if text else "empty"


def _change(change: Json) -> str:
    before, after = change["before"], change["after"]
    if change["action"] == "text":
        what = "; ".join(f"{name} was {_in_short(before[name])}" for name in after)
    else:
        what = ", ".join(f"{name} {value}" for name, value in after.items())
    undone = " (undone)" if change["undone"] else ""
    return f"[{change['id']}] {change['at'][:16].replace('T', ' ')} {what}{undone}. {change['cause']}"
