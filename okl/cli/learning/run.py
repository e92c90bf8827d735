"""The steps of `okl learn`, in order."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from okl.base.errors import Conflict, Invalid, NotFound
from okl.cli.asking import agrees
from okl.cli.committing import export_rulebook, hand_in_rulebook
from okl.cli.learning.backtesting import Backtests
from okl.cli.learning.checking import send_evidence
from okl.cli.learning.choosing import Readers
from okl.cli.learning.fetching import plan_fetch
from okl.cli.learning.reading import read_waiting, wait_for_server
from okl.cli.learning.rulebook import print_rulebook
from okl.cli.options import connect
from okl.cli.output import counted, say
from okl.cli.replaying import opened, print_trouble, send_recordings, wait_with_progress
from okl.cli.servers import local_store
from okl.engine.rulebook.names import RULEBOOK_FILE
from okl.local.client.config import CONFIG_FILE
from okl.local.client.http import Client
from okl.providers.settings import ModelSettings


class Options(NamedTuple):
    file: Path | None
    reader: str | None
    yes: bool
    repo: str | None
    url: str | None
    export: bool | None


def learn(options: Options, init: Callable[[], None]) -> int:
    readers, client = Readers(options.reader, options.yes), connect(options.repo)
    with local_store(learns=True, may_create=True) as store:
        finished = (_from_file if options.file else _from_github)(client, readers, options)
        exported = finished is not None and _offer_export(client, options)
    if finished is not None:
        _offer_init(client, options, init, is_served=exported or not store.server)
    return 1 if finished is False else 0


def _from_github(client: Client, readers: Readers, options: Options) -> bool | None:
    """None if the user said no."""
    repo = client.config.repo
    fetch = plan_fetch(client, options.url)
    reader = readers.propose(client, repo, fetched=False)
    if not options.yes and (reader or fetch.connects) and not agrees("Go ahead?"):
        say("Nothing was fetched or sent." + " `okl learn --with none` uses no reader." * bool(reader))
        return None
    hand_in_rulebook(client, repo)
    fetch.run()
    hand_in_rulebook(client, repo)
    _offer_trust(client, repo, options.yes)
    if reader and not readers.agrees_to_a_large_job(client, repo):
        reader = None
    return _read_and_print(client, readers, repo, reader)


def _from_file(client: Client, readers: Readers, options: Options) -> bool:
    assert options.file
    with opened(options.file) as file:
        hand_in_rulebook(client, options.repo)
        result = send_recordings(client, file)
    hand_in_rulebook(client, options.repo)
    print_trouble(result)
    found = [summary["name"] for summary in result["repos"]]
    if not (names := [name for name in found if (options.repo or name).lower() == name.lower()]):
        raise Invalid(f"{options.file} has no review of {options.repo or 'any repository'}.")
    if options.export and len(names) == 1:
        client.config.last_resort = names[0]
    finished = not (result["refused"] or result["failed"])
    for repo in names:
        _offer_trust(client, repo, options.yes)
        reader = readers.propose(client, repo, fetched=True)
        if reader and not (options.yes or agrees("Go ahead?")):
            reader = None
        finished &= _read_and_print(client, readers, repo, reader)
    return finished


def _read_and_print(client: Client, readers: Readers, repo: str, reader: ModelSettings | None) -> bool:
    before = client.get("/reader", repo=repo)
    uses_servers = bool(before["reader"]) and readers.leaves_it_to_the_server
    backtests = Backtests(client, repo)

    def read() -> str | None:
        if reader:
            return read_waiting(client, repo, reader, backtests.run)
        return wait_for_server(client, repo) if uses_servers else None

    if reader:
        readers.remember(repo, reader)
    # The evidence is gathered for the lessons as reading and tidying leave them.
    problem = read()
    if send_evidence(client, repo, for_reader=bool(reader) or uses_servers):
        problem = problem or read()
    wait_with_progress(client)
    # The server would show the flagged lines to its own reader, which the user has refused.
    while not (readers.refused and before["reader"]) and backtests.run():
        if problem := problem or read():  # the reader looks at what they flag, and may write new patterns
            break
    print_rulebook(client, repo, before)
    if problem:
        say(f"Reading stopped. {problem}", "red")
        say("What was read is kept. Run `okl learn` again to go on.")
    return problem is None


def _offer_trust(client: Client, repo: str, yes: bool) -> None:
    """Before reading, since their threads are read only once they are trusted."""
    if not (reviewers := client.get("/repo", repo=repo)["untrusted_reviewers"]):
        return
    say(f"\nThese people review much in {repo}, but okl cannot see that they have write access.")
    say("Their comments teach your agents only if you trust them.")
    for each in reviewers:
        who = f"{each['login']} ({counted(each['threads'], 'thread')} on {counted(each['pulls'], 'pull request')})"
        if yes:
            say(f"  {who}")
        elif agrees(f"  Trust {who}?"):
            client.post("/repo/trust", {"repo": repo, "login": each["login"]})
    if yes:
        logins = " ".join(each["login"] for each in reviewers)
        say(f"To trust them, run `okl learn` without --yes, or: okl trust {logins} --repo {repo}")
    wait_with_progress(client)


def _offer_export(client: Client, options: Options) -> bool:
    """Says whether a rulebook was written."""
    config = client.config
    if options.export:
        export_rulebook(client)
        return True
    if options.export is False or config.root is None or config.is_about_another_repo:
        return False
    try:
        if not (config.has_rulebook or client.get("/rulebook", repo=config.repo)):
            return False
    except (Invalid, NotFound):  # the recording was of some other repository
        return False
    say()
    if not config.has_rulebook:
        if options.yes:
            say(f"`okl export rulebook` writes {RULEBOOK_FILE}, which serves every clone with no server.")
        if options.yes or not agrees(f"Write {RULEBOOK_FILE}, to serve every clone with no server?", True):
            return False
    try:
        export_rulebook(client)
    except Conflict as error:
        say(str(error), "yellow")
    return True


def _offer_init(client: Client, options: Options, init: Callable[[], None], is_served: bool) -> None:
    root = client.config.root
    if root is None or Path(root, CONFIG_FILE).exists():
        return
    if not is_served:
        say("\nAgents are briefed from a running okl: `okl serve` starts one with these lessons.")
    if options.yes:
        say("Next, `okl init` briefs this checkout's coding agents and gates its pushes.")
    elif agrees(
        "Run `okl init`, to brief this checkout's coding agents and gate its pushes?", by_default=True
    ):
        init()
