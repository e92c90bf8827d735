from pathlib import Path

from okl.cli.output import say


def command(file: Path, /) -> None:
    """Fill an empty store from a backup. The two may be different databases.

    Parameters
    ----------
    file
        A file that `okl backup` wrote.
    """
    from okl.admin.backup import restore
    from okl.wiring.startup import opened_store

    with opened_store() as (engine, settings):
        restored = restore(engine, settings, file)
    say(f"Restored {restored.rows:,} rows.")
    if not restored.same_key:
        say(
            "The backup had another encryption key. Set OKL_ENCRYPTION_KEY to it, or connect GitHub again.",
            "yellow",
        )
