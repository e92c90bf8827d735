from okl.cli.options import JsonOption, RepoOption, connect
from okl.cli.output import print_json, say


def command(*logins: str, remove: bool = False, repo: RepoOption = None, json: JsonOption = False) -> None:
    """Let okl learn from reviewers who have no write access.

    Their past threads count too. With no login, it lists the trusted reviewers.

    Parameters
    ----------
    logins
        GitHub logins.
    remove
        Stop trusting them.
    """
    client = connect(repo)
    for login in logins:
        client.post("/repo/trust", {"repo": client.config.repo, "login": login, "trusted": not remove})
    summary = client.get("/repo", repo=client.config.repo)
    if json:
        print_json({name: summary[name] for name in ("trusted_reviewers", "waiting")})
        return
    listed = ", ".join(summary["trusted_reviewers"]) or "nobody"
    say(f"Trusted in {summary['name']}, besides those with write access: {listed}")
    if not logins:
        for each in summary["waiting"]:
            say(f"  {each['login']}: {each['lessons']} waiting")
