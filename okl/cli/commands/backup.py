from pathlib import Path

from okl.base.errors import Conflict
from okl.cli.output import say


def command(file: Path, /) -> None:
    """Back up all data to one file. Run it where the server runs, which may keep running.

    Parameters
    ----------
    file
        The file to create.
    """
    from okl.admin.backup import back_up
    from okl.wiring.startup import opened_store

    if file.exists():
        raise Conflict(f"{file} exists already. Choose another name.")
    with opened_store() as (engine, settings):
        say(f"Wrote {back_up(engine, settings, file):,} rows to {file}.")
    say("It holds raw deliveries, in which secrets are not redacted, so guard it like the database.")
    say("It does not hold the encryption key, without which GitHub has to be connected again. Keep that too.")
