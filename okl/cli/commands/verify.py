from typing import Annotated

from cyclopts import Parameter

from okl.base.errors import Invalid
from okl.cli.options import LessonArgument, RepoOption, connect
from okl.cli.output import print_table, say
from okl.cli.proving import DEFAULT_TIMEOUT, TimeoutOption, prove_aloud
from okl.engine.lessons.ids import lesson_label, lesson_number
from okl.engine.proofs.checks import CHECKS_FILE, new_check
from okl.engine.proofs.values import DEFAULT_DAYS
from okl.local import git
from okl.local.proofs.checks import read_checks, save_check
from okl.local.proofs.running import proof_route


def command(
    lesson: LessonArgument,
    *,
    run: Annotated[str | None, Parameter(help="The shell command, run at the top of the checkout.")] = None,
    expect: Annotated[
        str | None, Parameter(help="Text that its output must hold.", allow_leading_hyphen=True)
    ] = None,
    path: Annotated[
        list[str] | None, Parameter(help="The files it vouches for, if not the lesson's.")
    ] = None,
    days: Annotated[int, Parameter(help="How long a pass counts.")] = DEFAULT_DAYS,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
    history: Annotated[bool, Parameter(help="List its runs instead.")] = False,
    forget: Annotated[bool, Parameter(help="Drop its proof and its saved command instead.")] = False,
    repo: RepoOption = None,
) -> int:
    """Record a proof: run your own check for a lesson, and save it if it passes."""
    if [run is not None, history, forget].count(True) != 1:
        raise Invalid("Give one of --run COMMAND, --history and --forget.")
    client, lesson_id = connect(repo), lesson_label(lesson_number(lesson))
    if history:
        proof = client.get(proof_route(lesson_id), repo=client.config.repo)
        say(f"{lesson_id}: {proof['standing'] or 'never verified'}")
        rows = (
            [r["at"], r["by"], "passed" if r["passed"] else "failed", r["command"]] for r in proof["runs"]
        )
        print_table(["When", "By", "Result", "Command"], rows)
        return 0
    root = git.root()
    saved = read_checks(root)
    if run is None:
        client.call("DELETE", proof_route(lesson_id), repo=client.config.repo)
        if lesson_id in saved:
            save_check(root, lesson_id, None)
        say(f"{lesson_id} is no longer verified, and holds no push.")
        return 0
    paths = path or (saved[lesson_id].paths if lesson_id in saved else ())
    check = new_check(run=run, expect=expect, paths=paths, days=days)
    if not prove_aloud(client, root, lesson_id, check, timeout):
        return 1
    if saved.get(lesson_id) != check:
        save_check(root, lesson_id, check)
        say(f"Saved the command in {CHECKS_FILE}. Commit that file.")
    if git.ask("check-ignore", CHECKS_FILE, cwd=root):
        say(f"git ignores {CHECKS_FILE}, so others could not reverify. Add it with `git add -f`.", "yellow")
    return 0
