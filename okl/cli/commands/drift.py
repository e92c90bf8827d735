import msgspec

from okl.base.errors import NotFound
from okl.cli.options import JsonOption, RepoOption, connect
from okl.cli.output import counted, print_json, say
from okl.local import git
from okl.local.gate.rules import load_rules
from okl.local.proofs.checkout import drift_in, report_default_branch


def command(*, json: JsonOption = False, repo: RepoOption = None) -> int:
    """List the proofs that no longer hold in this checkout. Exits 1 if there are any."""
    client, root = connect(repo), git.root()
    rules = load_rules(client.config)
    if not rules.known:
        raise NotFound(rules.notice)
    drifted = drift_in(root, rules.proofs)
    if not rules.notice:
        report_default_branch(client, root, rules.proofs)
    if json:
        print_json(
            {"drifted": msgspec.to_builtins(drifted), "verified": len(rules.proofs), "notice": rules.notice}
        )
        return int(bool(drifted))
    for drift in drifted:
        say(f"{drift.lesson_id} {drift.title}\n  {drift.reason}")
    if rules.notice:
        say(rules.notice, "yellow")
    then = " `okl reverify` runs their checks again." if drifted else ""
    say(f"{len(drifted)} of {counted(len(rules.proofs), 'verified lesson')} drifted.{then}")
    return int(bool(drifted))
