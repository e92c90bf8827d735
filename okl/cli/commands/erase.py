from cyclopts import App

from okl.base.errors import Invalid
from okl.cli.options import connect
from okl.cli.output import counted, say

command = App(help="Erase a repository's data, or one person's, for good. For admins.")
_PATIENCE_SECONDS = 3600


@command.command
def repo(name: str, /, *, yes: bool = False) -> None:
    """Erase a repository's lessons, comments and deliveries. Remove its webhook first, or it comes back."""
    _confirmed(yes, f"all that okl holds of {name}")
    connect(timeout=_PATIENCE_SECONDS).post("/erase/repo", {"repo": name})
    say(f"Erased {name}.")


@command.command
def person(login: str, /, *, yes: bool = False) -> None:
    """Erase a person's comments, the lessons in their words, and their name, in every repository."""
    _confirmed(yes, f"{login}'s comments and the lessons in their words")
    erased = connect(timeout=_PATIENCE_SECONDS).post("/erase/person", {"login": login})
    say(f"Erased {login}, with {counted(erased['comments'], 'comment')}.")


def _confirmed(yes: bool, what: str) -> None:
    if not yes:
        raise Invalid(f"This erases {what}, and cannot be undone. Add --yes to go ahead.")
