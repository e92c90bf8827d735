from typing import Annotated

from cyclopts import Parameter

from okl.base.errors import OklError, Unavailable
from okl.cli.options import LessonArgument, RepoOption, connect
from okl.cli.output import say
from okl.cli.proving import DEFAULT_TIMEOUT, TimeoutOption, prove_aloud
from okl.engine.lessons.ids import lesson_label, lesson_number
from okl.engine.proofs.checks import CHECKS_FILE
from okl.local import git
from okl.local.gate.rules import load_rules
from okl.local.proofs.checkout import drift_in
from okl.local.proofs.checks import read_checks


def command(
    *lessons: LessonArgument,
    all: Annotated[bool, Parameter(help="Every saved check, drifted or not.")] = False,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
    repo: RepoOption = None,
) -> int:
    """Run saved checks again, by default for the proofs that no longer hold."""
    client, root = connect(repo), git.root()
    saved, wanted = read_checks(root), [lesson_label(lesson_number(lesson)) for lesson in lessons]
    if not wanted:
        rules = load_rules(client.config)
        if rules.notice:
            raise Unavailable(f"A run can only be recorded on the server. {rules.notice}")
        wanted = list(saved) if all else [drift.lesson_id for drift in drift_in(root, rules.proofs)]
    if not wanted:
        say(f"{CHECKS_FILE} has no checks." if all else "No lesson has drifted.")
    worst = 0
    for lesson_id in wanted:
        try:
            if lesson_id not in saved:
                raise OklError(
                    f"{CHECKS_FILE} has no command for it. Use `okl verify {lesson_id} --run COMMAND`."
                )
            worst = max(worst, 0 if prove_aloud(client, root, lesson_id, saved[lesson_id], timeout) else 1)
        except OklError as error:
            say(f"{lesson_id} could not be checked. {error}", "red")
            worst = 2
    return worst
