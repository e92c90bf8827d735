from typing import Literal

from okl.cli.options import JsonOption, LessonArgument, RepoOption, connect
from okl.cli.output import print_json, say


def command(
    lesson: LessonArgument,
    outcome: Literal["helped", "irrelevant", "wrong"],
    /,
    *,
    note: str | None = None,
    repo: RepoOption = None,
    json: JsonOption = False,
) -> None:
    """Say whether a lesson helped, was irrelevant or is wrong.

    Parameters
    ----------
    outcome
        Whether it helped, did not apply, or is wrong.
    note
        What happened, for whoever looks after the lesson.
    """
    client = connect(repo)
    report = {"repo": client.config.repo, "lesson_id": lesson, "outcome": outcome, "note": note}
    receipt = client.post("/outcomes", report)
    if json:
        print_json(receipt)
    else:
        say(f"Noted for {receipt['lesson_id']}: {outcome}. It is {receipt['state']}.")
