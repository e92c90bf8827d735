from json import loads
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from okl.base.errors import Invalid
from okl.cli.options import JsonOption, RepoOption, connect
from okl.cli.output import print_json, print_table, say
from okl.local import git

command = App(help="Send CI logs, and list the failures that keep coming back. For maintainers.")


@command.command
def send(
    log: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    job: str,
    passed: bool = False,
    sha: str | None = None,
    pr: int | None = None,
    branch: str | None = None,
    url: str | None = None,
    repo: RepoOption = None,
    json: JsonOption = False,
) -> None:
    """Report a job of a CI system whose logs okl cannot fetch. Only a redacted excerpt is kept.

    Parameters
    ----------
    log
        The failed job's log. By default, standard input.
    job
        Its name: the same as its status or check on GitHub, if it has one.
    passed
        The job passed, so there is no log to send.
    sha
        The commit that it ran on. By default, this checkout's HEAD.
    pr
        The commit's pull request, if okl may not know it.
    branch
        The branch, for a job that ran outside a pull request.
    url
        The job's page.
    """
    from okl.cli.explaining import opened
    from okl.engine.ci.scan import abridged

    if not (sha := sha or git.commit_of("HEAD")):
        raise Invalid("Which commit? Pass --sha, or run this in its checkout.")
    client = connect(repo)
    body = b""
    if not passed:
        with opened(log) as file:
            body = abridged(file)
    query: dict[str, object] = {"repo": client.config.repo, "sha": sha, "job": job, "passed": passed}
    query |= {"pr": pr, "branch": branch, "url": url}
    _, _, reply = client.send("POST", "/ci/logs", body, query, {"Content-Type": "text/plain"})
    if json:
        print_json(loads(reply))
    else:
        say(f"Noted that {job} {'passed' if passed else 'failed'} on {sha[:7]}.")


@command.command
def failures(
    *, flaky: bool = False, days: int = 30, limit: int = 20, repo: RepoOption = None, json: JsonOption = False
) -> None:
    """List the most frequent failures.

    Parameters
    ----------
    flaky
        List the flakiest instead.
    days
        How far to look back.
    limit
        How many to list.
    """
    from okl.cli.explaining import print_limits

    client = connect(repo)
    found = client.get("/ci/failures", repo=client.config.repo, days=days, limit=limit, flaky=flaky)
    if json:
        print_json(found)
    elif not found:
        say(f"No {'flaky ' * flaky}CI failure in the last {days} days.")
    else:
        rows = [
            (
                *(each[count] for count in ("failures", "fixed", "flaky", "on_base")),
                each["lesson"] or "",
                each["jobs"][0][:40],
                max(each["causes"][:3], key=len, default="(no log)")[:120],
            )
            for each in found
        ]
        print_table(("Commits", "Fixed", "Flaky", "On base", "Lesson", "Job", "Cause"), rows)
        print_limits(found)
