from okl.cli.options import JsonOption, RepoOption, connect
from okl.cli.output import counted, print_json, print_table, say
from okl.cli.rendering import Json

_GROUPS = {
    "still_repeated": ("Still being repeated", ("raised_before", "raised_after", "shown")),
    "stopped": ("Stopped since agents were told", ("raised_before", "raised_after", "merged_since")),
    "too_early": (
        "Raised more than once; too early to tell",
        ("raised_before", "raised_after", "merged_since"),
    ),
    "failed": ("Briefed, and the agent still had to be corrected", ("shown", "failed")),
    "helpful": ("Reported to have helped", ("shown", "helped")),
    "never_useful": ("Shown, but never reported useful", ("shown", "irrelevant", "wrong")),
    "never_shown": ("Never shown", ("state",)),
}


def command(*, limit: int = 10, repo: RepoOption = None, json: JsonOption = False) -> None:
    """Show which points reviewers still repeat, and which lessons help.

    Parameters
    ----------
    limit
        List at most this many lessons under each heading.
    """
    client = connect(repo)
    stats = client.get("/stats", repo=client.config.repo, limit=limit)
    if json:
        print_json(stats)
        return
    _print_totals(client.config.repo, stats)
    for name, (heading, columns) in _GROUPS.items():
        if lessons := stats[name]["items"]:
            say(f"\n{heading}: {stats[name]['count']:,}", "bold")
            print_table(
                ("Id", *(column.replace("_", " ").capitalize() for column in columns), "Title"),
                [(each["id"], *(each[column] for column in columns), each["title"]) for each in lessons],
            )


def _print_totals(repo: str, stats: Json) -> None:
    channels = stats["briefings_by_channel"]
    asked = ", ".join(f"{name} {count:,}" for name, count in channels.items())
    say(f"{repo}: {counted(stats['live_lessons'], 'live lesson')}", "bold")
    say(f"Briefings asked for in the last {stats['recent_days']} days: {asked or 'none'}")
    say("Outcomes: " + ", ".join(f"{count:,} {name}" for name, count in stats["outcomes"].items()))
    say(f"Briefings that failed, so that a person corrected the agent: {stats['failed_briefings']:,}")
    say(f"Repeats: {stats['repeats_before']:,} before going live, {stats['repeats_after']:,} after")
    say("Gate findings: " + ", ".join(f"{count:,} {fate}" for fate, count in stats["findings"].items()))
    if (past := stats.get("would_have_caught")) and past["detectors"]:
        say(
            f"{counted(past['detectors'], 'detector')} would have saved {past['caught']:,} of "
            f"{counted(past['repeats'], 'later review comment')} on their lessons, "
            f"and made {counted(past['other_findings'], 'other finding')} in merged changes"
        )
