"""Print what was learned."""

from okl.cli.learning.checking import print_outdated
from okl.cli.output import counted, print_table, say
from okl.cli.rendering import Json, print_reading
from okl.local.client.http import Client

_FEWEST_SHOWN = 25
_ENFORCED = {"warn": "[gate warns]", "block": "[gate blocks]"}


def print_rulebook(client: Client, repo: str, before: Json) -> None:
    """Every repeated or active rule, and enough of the others to show what there is."""
    rules, progress = client.get("/rulebook", repo=repo), client.get("/reader", repo=repo)
    levels = {each["lesson_id"]: each["level"] for each in client.get("/detectors", repo=repo)}
    rules = [rule | {"enforced": _ENFORCED.get(levels.get(rule["id"], ""))} for rule in rules]
    founded = [rule for rule in rules if rule["seen"] > 1 or rule["state"] == "active"]
    once = [rule for rule in rules if rule["seen"] <= 1 and rule["state"] != "active"]
    shown = founded + once[: max(_FEWEST_SHOWN - len(founded), 0)]
    say(f"\nThe rulebook of {repo}" if rules else f"\n{repo} has no lessons yet.", "bold")
    if shown:
        print_table(("PRs", "Id", "Rule"), [(rule["seen"] or "", rule["id"], _line(rule)) for rule in shown])
        say()
    if rest := len(rules) - len(shown):
        say(f"{counted(rest, 'more lesson')} came up once: `okl list`. `okl show ID` has any rule's sources.")
    blocking, warning = (
        sum(levels.get(rule["id"]) == level for rule in rules) for level in ("block", "warn")
    )
    if blocking or warning:
        say(f"The gate warns of {counted(warning, 'rule')}, and holds a push for {blocking:,}.")
        say("`okl detector show ID` says what one would have caught.")
    print_outdated(client, repo)
    if calls := progress["calls"] - before["calls"]:
        say(
            f"Reading took {counted(calls, 'call')} and about {progress['tokens'] - before['tokens']:,} tokens."
        )
    print_reading(progress, "")


def _line(rule: Json) -> str:
    scope = ", ".join(filter(None, [*rule["paths"], rule["language"]]))
    mark = "" if rule["checked"] in ("", "holds") else f"[{rule['checked']}]"
    return "  ".join(filter(None, [rule["title"], scope and f"({scope})", mark, rule["enforced"]]))
