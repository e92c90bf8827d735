from cyclopts import App

from okl.base.errors import Invalid
from okl.cli.options import connect
from okl.cli.output import counted, say

command = App(help="Erase a repository's data, or one person's, for good. For admins.")
_PATIENCE_SECONDS = 3600
_OUT_OF_REACH = "backups, exported files, and what okl posted on GitHub"


@command.command
def repo(name: str, /, *, yes: bool = False) -> None:
    """Erase a repository's lessons, comments and deliveries. It stays out until an admin adds it."""
    _confirmed(yes, f"all that okl holds of {name}")
    connect(timeout=_PATIENCE_SECONDS).post("/erase/repo", {"repo": name})
    say(f"Erased {name}. okl ignores it until an admin adds it, as with `okl github add {name}`.")
    say(f"Not erased: {_OUT_OF_REACH}.")


@command.command
def person(login: str, /, *, yes: bool = False) -> None:
    """Erase a person's comments, the lessons in their words, and their name, in every repository."""
    _confirmed(yes, f"{login}'s comments and the lessons in their words")
    erased = connect(timeout=_PATIENCE_SECONDS).post("/erase/person", {"login": login})
    say(f"Erased {login}, with {counted(erased['comments'], 'comment')}.")
    say(f"Not erased: other people's words that quote or mention them, {_OUT_OF_REACH}.")


def _confirmed(yes: bool, what: str) -> None:
    if not yes:
        raise Invalid(f"This erases {what}, and cannot be undone. Add --yes to go ahead.")
