"""A reader that answers at once, in about a real one's proportions, so that okl's own work can be timed.

As a command: python instant_reader.py LOG. Each call adds its own seconds of CPU to LOG.
"""

import json
import random
import re
import sys
import time
from pathlib import Path

WORD = re.compile(r"[A-Za-z]{2,}")


def read(data, chance):
    """Half of the threads make a point. Half of the points repeat a lesson, most often a much repeated one."""
    answer = {"points": [], "refused": [], "nothing": []}
    for thread in data["threads"]:
        trusted = [each.get("reviewer") or each.get("maintainer") or "" for each in thread["comments"]]
        own = [line for text in trusted for line in text.splitlines() if not re.match(r"\W*>|```", line)]
        quote = next((line for line in own if len(WORD.findall(line)) > 3), "")
        if not quote or (roll := chance.random()) > 0.6:
            answer["nothing"].append(thread["id"])
        elif roll > 0.55:
            answer["refused"].append(thread["id"])
        else:
            repeats = data["lessons"] and chance.random() < 0.5
            answer["points"].append(
                {
                    "thread": thread["id"],
                    "quote": " ".join(quote.split()[:12]),
                    "title": " ".join(sorted(WORD.findall(quote)[:12])),
                    "scope": f"*{Path(thread.get('file', '')).suffix}",
                    "weight": chance.choice(["rule", "minor", "minor"]),
                    "same_as": f"L{int(len(data['lessons']) * chance.random() ** 3) + 1}" if repeats else "",
                }
            )
    return answer


def group(data, chance):
    """One new lesson in six joins another."""
    names = [line.split()[0] for line in data["new"] + data["others"]]
    joining = [name for name in names[: len(data["new"])] if chance.random() < 1 / 6]
    return {"groups": [{"lessons": [name, chance.choice(names)]} for name in joining]}


def tidy(data, chance):
    """Rewords every lesson, and splits a source off one in ten."""
    entries = [
        {
            "lesson": each["id"],
            "title": " ".join(each["title"].split()[::-1]),
            "points": points_of([source["id"] for source in each["sources"]], chance),
        }
        for each in data["lessons"]
    ]
    return {"entries": entries}


def points_of(sources, chance):
    groups = [sources[:-1], sources[-1:]] if chance.random() < 0.1 else [sources]
    return [{"sources": each} for each in groups]


def review(data, _):
    """Reports the first added line of each file."""
    places = [
        {"file": file["id"], "line": int(found[1]), "quote": found[2], "fix": "Mend it."}
        for file in data["files"]
        if (found := re.search(r"^\+(\d+): (.*\w.*)", "\n".join(file["lines"]), re.MULTILINE))
    ]
    return {"rules": [{"rule": "R1", "places": places}]}


def check(data, _):
    return {"holds": [each["id"] for each in data["lessons"]]}


def detect(data, _):
    return {"detectors": [{"lesson": each["id"], "verdict": "none"} for each in data["lessons_to_detect"]]}


if __name__ == "__main__":
    asked = json.load(sys.stdin)["data"]
    tasks = {
        "threads": read,
        "others": group,
        "files": review,
        "excerpts": check,
        "lessons_to_detect": detect,
    }
    task = next((tasks[field] for field in tasks if field in asked), tidy)
    print(json.dumps(task(asked, random.Random(json.dumps(asked)))))
    with Path(sys.argv[1]).open("a") as log:
        print(task.__name__, time.process_time(), file=log)
