from pathlib import Path

from okl.cli.options import JsonOption


def command(file: Path, *, json: JsonOption = False) -> int:
    """Learn from a file of recorded GitHub events. Nothing is posted to GitHub.

    Parameters
    ----------
    file
        JSON Lines of {event, delivery, payload}, plain or gzipped.
    """
    from okl.cli.replaying import replay_file

    return replay_file(file, json)
