from cyclopts import App

from okl.cli.options import JsonOption, connect
from okl.cli.output import counted, print_json, print_table, say

command = App(help="List the jobs that failed, and retry them. For admins.")


@command.default
def list_failed(*, json: JsonOption = False) -> None:
    failed = connect().get("/jobs/failed")
    if json:
        print_json(failed)
    elif failed:
        print_table(
            ("Id", "Job", "Key", "Error"), [(j["id"], j["name"], j["key"], j["error"]) for j in failed]
        )
    else:
        say("No job has failed.")


@command.command
def retry(job: int | None = None, /) -> None:
    """Retry one failed job or, without an id, all of them."""
    say(f"Retrying {counted(connect().post('/jobs/retry', {'id': job})['retried'], 'job')}.")
