"""Lessons and repositories, as the terminal shows them. The values are the API's JSON."""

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
    print_reading(summary["reading"], "  ")
    if waiting := summary["waiting"]:
        total = counted(sum(each["lessons"] for each in waiting), "lesson")
        authors = ", ".join(f"{each['login']} ({each['lessons']})" for each in waiting[:5])
        say(f"  {total} waiting for a trusted person, most from {authors}", "yellow")
    people = [*summary["untrusted_reviewers"], *(each for each in waiting if not each["is_bot"])]
    if people:
        say(f"  To trust a reviewer: okl trust {people[0]['login']} --repo {name}", "yellow")


def print_reading(progress: Json, margin: str) -> None:
    if progress["unread"]:
        remedy = (
            f"The reader is {progress['reader']}."
            if progress["reader"]
            else "`okl learn` has your coding agent read them."
        )
        say(f"{margin}{counted(progress['unread'], 'thread')} unread. {remedy}", "yellow")
        if progress["reader"] and progress["problem"]:
            say(f"{margin}Reading is held up: {progress['problem']}", "yellow")
    if progress["given_up"]:
        say(
            f"{margin}{counted(progress['given_up'], 'thread')} got no usable answer. `okl learn` tries again.",
            "yellow",
        )


def print_page(page: Json) -> None:
    if rows := [(each["id"], each["state"], each["seen"] or "", each["title"]) for each in page["items"]]:
        print_table(("Id", "State", "Seen", "Title"), rows)
    else:
        say(page.get("notice") or "No lesson matches.")
    if page.get("next_cursor"):
        say("There are more: --limit 0 lists all.", "dim")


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
