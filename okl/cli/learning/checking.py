"""Check the lessons against this checkout, and say what came of it."""

import msgspec

from okl.base.errors import Forbidden, Invalid, NotFound
from okl.cli.output import counted, say
from okl.engine.checkup.values import Claims
from okl.local.checkup.checkout import commit_to_check, gather_from, is_checkout_of
from okl.local.client.http import Client

_DOSSIERS_AT_ONCE, _MOST_LISTED = 100, 10


def send_evidence(client: Client, repo: str, for_reader: bool) -> bool:
    """Says whether any was sent."""
    try:
        commit = commit_to_check(client.config)
        wanted = msgspec.convert(client.get("/checkup", repo=repo), Claims)
        if not wanted.claims:
            return False
        if not (commit and is_checkout_of(client.config, commit, repo, wanted.merges)):
            say(f"Run in a checkout of {repo}, okl also checks the lessons against its code.", "dim")
            return False
        dossiers = msgspec.to_builtins(gather_from(commit, wanted.claims))
        about = {"repo": repo, "as_of": commit.time(), "for_reader": for_reader}
    except (Forbidden, NotFound, Invalid) as error:
        say(f"The lessons were not checked against the code. {error}", "yellow")
        return False
    for start in range(0, len(dossiers), _DOSSIERS_AT_ONCE):
        client.post("/checkup", about | {"dossiers": dossiers[start : start + _DOSSIERS_AT_ONCE]})
    return True


def print_outdated(client: Client, repo: str) -> None:
    if not (lessons := client.get("/checkup/outdated", repo=repo)):
        return
    say(f"\nThe repository's own files contradict {counted(len(lessons), 'lesson')}:", "bold")
    for each in lessons[:_MOST_LISTED]:
        fate, line = "set aside" if each["state"] == "disabled" else "still briefed", each["checked_by"]
        say(f"  {each['id']} ({fate})  {each['title']}")
        say(f"    {line['file']}:{line['line']}: {line['text']}", "dim")
    say("`okl enable ID` says that one still holds. The dashboard's review queue has them all.")
