"""Lessons and repositories, as the terminal shows them. The values are the API's JSON."""

from collections.abc import Sequence
from textwrap import indent
from typing import Any

from okl.cli.output import counted, print_json, print_table, say

Json = dict[str, Any]
_STATES = ("active", "candidate", "quarantined", "disabled", "discarded", "retired")


def print_summary(summary: Json) -> None:
    name, counts = summary["name"], summary["lessons"]
    say(name, "bold")
    say(
        "  "
        + (
            ", ".join(f"{counts[state]:,} {state}" for state in _STATES if state in counts)
            or "No lessons yet"
        )
    )
    if summary["unsure"]:
        say(f"  {counted(summary['unsure'], 'thread')} almost kept: okl unsure --repo {name}")
    if waiting := summary["waiting"]:
        total = counted(sum(each["lessons"] for each in waiting), "lesson")
        authors = ", ".join(f"{each['login']} ({each['lessons']})" for each in waiting[:5])
        say(f"  {total} waiting for a trusted person, most from {authors}", "yellow")
        if people := [each["login"] for each in waiting if not each["login"].endswith("[bot]")]:
            say(f"  To trust a reviewer: okl trust {people[0]} --repo {name}", "yellow")


def print_lessons(lessons: Sequence[Json]) -> None:
    rows = [(each["id"], each["state"], each["seen"] or "", each["title"]) for each in lessons]
    print_table(("Id", "State", "Seen", "Title"), rows)


def print_outcome(lesson: Json, as_json: bool) -> None:
    """What a command that changed a lesson says."""
    if as_json:
        print_json(lesson)
        return
    say(f"{lesson['id']}  {lesson['title']}", "bold")
    say(f"It is {lesson['state']}. {lesson['reason']}")


def print_wording(lesson: Json) -> None:
    if lesson["body"] and lesson["body"] != lesson["title"]:
        say("\n" + lesson["body"])
    if example := lesson["example"]:
        say(f"\nExample, in {example['path']}:", "bold")
        say(indent(example["before"], "  - ", lambda _: True), "red")
        if example["after"]:
            say(indent(example["after"], "  + ", lambda _: True), "green")
