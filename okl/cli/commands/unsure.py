from cyclopts import App

from okl.cli.options import JsonOption, RepoOption, connect
from okl.cli.output import print_json, print_table, say
from okl.cli.rendering import print_outcome

command = App(help="List the threads that almost became lessons, and accept or reject them.")


@command.default
def list_threads(*, limit: int = 50, repo: RepoOption = None, json: JsonOption = False) -> None:
    client = connect(repo)
    page = client.get("/unsure", repo=client.config.repo, limit=limit)
    if json:
        print_json(page)
    elif page["items"]:
        rows = [
            (t["source"]["id"], f"{t['confidence']:.2f}", f"#{t['source']['pr']}", t["draft"]["title"])
            for t in page["items"]
        ]
        print_table(("Thread", "Confidence", "From", "Title"), rows)
        say("`okl unsure accept THREAD` makes a lesson of one.", "dim")
    else:
        say("No thread is waiting.")


@command.command
def accept(thread: int, /, *, json: JsonOption = False) -> None:
    """Make a lesson of a thread."""
    print_outcome(connect().post(f"/unsure/{thread}/accept"), json)


@command.command
def reject(thread: int, /) -> None:
    """Take a thread off the list."""
    connect().post(f"/unsure/{thread}/reject")
    say(f"Thread {thread} is off the list.")
