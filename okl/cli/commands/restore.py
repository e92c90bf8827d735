from pathlib import Path

from okl.base.times import moment
from okl.cli.output import say
from okl.engine.lessons.ids import lesson_label


def command(file: Path, /) -> None:
    """Restore a backup into an empty database, SQLite or PostgreSQL.

    Parameters
    ----------
    file
        A file that `okl backup` wrote.
    """
    from okl.admin.backup import restore
    from okl.wiring.startup import opened_store

    with opened_store() as (engine, settings):
        restored = restore(engine, settings, file)
    say(f"Restored {restored.rows:,} rows, as they were on {moment(restored.taken_at):%Y-%m-%d %H:%M} UTC.")
    say(
        f"New lessons start at {lesson_label(restored.next_lesson)}, so that no id comes to name a second one."
    )
    say("If you erased anything or revoked a token after that time, do it again.", "yellow")
    if not restored.same_key:
        say(
            "The backup had another encryption key. Set OKL_ENCRYPTION_KEY to it, or connect GitHub again.",
            "yellow",
        )
