from okl.cli.options import JsonOption, RepoOption, connect
from okl.cli.output import counted, print_json, say
from okl.cli.rendering import print_summary

_MOST_REPOS = 20


def command(*, repo: RepoOption = None, json: JsonOption = False) -> None:
    """Show the server's queue, and what it has learned in each repository."""
    client = connect(repo)
    status, names = client.get("/status"), [repo] if repo else client.get("/repos")
    summaries = [client.get("/repo", repo=name) for name in names[:_MOST_REPOS]]
    if json:
        print_json({**status, "url": client.config.url, "repo_names": names, "repos": summaries})
        return
    say(f"{client.config.url}: {counted(status['review_comments'], 'review comment')} stored", "bold")
    say(f"  Jobs: {status['pending']:,} pending, {status['failed']:,} failed. Workers: {status['workers']}.")
    if status["failed"]:
        say("  `okl jobs` says why they failed.", "red")
    for summary in summaries:
        print_summary(summary)
    if len(names) > _MOST_REPOS:
        say(
            f"And {len(names) - _MOST_REPOS:,} more repositories. --repo shows one, and --json names all.",
            "dim",
        )
    if not names:
        say("No repository yet. Connect GitHub in the dashboard, or try `okl demo`.")
