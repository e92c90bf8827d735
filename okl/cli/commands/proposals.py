from typing import Annotated, Any
from urllib.parse import quote

from cyclopts import App, Parameter

from okl.cli.options import JsonOption, RepoOption, connect
from okl.cli.output import counted, print_json, say
from okl.cli.rendering import print_outcome, print_wording

command = App(help="See what coding agents have proposed, and accept or reject it.")
ProposalId = Annotated[str, Parameter(help="L-42 for a new lesson, P-7 for a change to one.")]


@command.default
@command.command(name="list")
def list_pending(*, repo: RepoOption = None, limit: int = 20, as_json: JsonOption = False) -> None:
    """Show the proposals that wait for a maintainer, newest first."""
    client = connect(repo)
    pending = client.get("/proposals", repo=client.config.repo, limit=limit)
    if as_json:
        print_json(pending)
        return
    for proposal in pending["items"]:
        _print_proposal(proposal)
    hint = " Decide with `okl proposals accept ID` or `okl proposals reject ID`." if pending["total"] else ""
    say(f"{counted(pending['total'], 'proposal')} waiting.{hint}")


@command.command
def accept(
    proposal: ProposalId,
    /,
    *,
    now: Annotated[bool, Parameter(help="Do not wait for a branch that has no pull request.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Make a proposed change, or approve a proposed lesson. That becomes active once its branch merges."""
    print_outcome(connect().post(f"/proposals/{quote(proposal, safe='')}/accept", {"now": now}), as_json)


@command.command
def reject(proposal: ProposalId, /, *, as_json: JsonOption = False) -> None:
    """Turn a proposal down."""
    print_outcome(connect().post(f"/proposals/{quote(proposal, safe='')}/reject"), as_json)


def _print_proposal(proposal: dict[str, Any]) -> None:
    lesson, fields = proposal["lesson"], proposal["fields"]
    subject = (
        "New lesson" if proposal["action"] == "record" else f"{proposal['action'].title()} {lesson['id']}"
    )
    say(f"{proposal['id']}  {subject}: {lesson['title']}", "bold")
    branch = f" on {proposal['branch']}" if proposal["branch"] else ""
    say(f"Proposed {counted(proposal['count'], 'time')}, first by {proposal['author']}{branch}.")
    if proposal["action"] == "record":
        if lesson["paths"]:
            say(f"Applies to: {', '.join(lesson['paths'])}")
        print_wording(lesson)
    elif proposal["action"] == "retire":
        say(f"As {fields['kind']}{' by ' + fields['by'] if fields['by'] else ''}: {proposal['reason']}")
    else:
        say(f"Why: {proposal['reason']}")
        for name, value in fields.items():
            say(f"  - {name}: {lesson[name]}", "red")
            say(f"  + {name}: {value}", "green")
    say()
