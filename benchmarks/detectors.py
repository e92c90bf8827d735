"""Measure the detectors that warn in a store, on code that their writer never saw.

    python -m benchmarks.detectors findings CHECKOUT HOME... --judge COMMAND [--questions FOLDER]
    python -m benchmarks.detectors repeats CHECKOUT HOME... --history HISTORY.jsonl.gz --labels REPEATS.json

A HOME is in force from the newest commit that it was backtested on until the next HOME's. To let time pass, copy a
store and run `okl learn` on the copy in a later checkout.

`findings` runs them on people's commits, except on pull requests of which the store has a comment. With `--questions`
it takes the commits since each rule came up instead, less those with a line that is flagged in one of the reader's
questions (FOLDER/*.question.json). COMMAND is a model, as for OKL_LLM_COMMAND, and judges a seeded sample from each
detector.

`repeats` needs stores that learned from only the start of the history. A later labelled thread is caught when a
detector flags the lines that it shows, and that detector's lesson has a source with the same label. The gate gets the
whole file where CHECKOUT has the reviewed commit, and otherwise the thread's hunk.
"""

import argparse
import gzip
import json
import random
import shlex
import subprocess
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import func, select

from okl.base.diff import FileDiff, parse_hunks
from okl.enforce.detectors.accepted import as_whole
from okl.enforce.detectors.trials import trials_for_checkout
from okl.engine.detectors.history import AcceptedChange, CheckoutTrials, engine_for, findings_in
from okl.local import git
from okl.local.detectors.history import History
from okl.local.versions import Commit
from okl.platform.settings import load_settings
from okl.platform.store.migrate import migrate
from okl.records.detectors.tables import StoredDetector
from okl.records.lessons.tables import Source
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Comment, Pull
from okl.wiring.startup import build_service

JUDGED_PER_DETECTOR, LINES_SHOWN = 5, 4
INSTRUCTIONS = """Each rule comes from a repository's code reviews. A tool flagged the lines listed under it.
A finding is right if the flagged code really breaks the rule as it is worded, so that the reviewer who made the rule
would agree with the warning. It is wrong if the code only looks alike, or the rule cannot sensibly apply there.
Be strict, and count a doubtful one as wrong. Put each finding's id in `right` or in `wrong`."""
IDS = {"type": "array", "items": {"type": "string"}}
SCHEMA = {"type": "object", "properties": {"right": IDS, "wrong": IDS}, "required": ["right", "wrong"]}


class Store(NamedTuple):
    start: float
    known: CheckoutTrials
    reviewed: set[int]
    merged: set[int]
    last_comment: float
    sources: list[tuple[int, int]]

    @property
    def trials(self):
        return [each.trial for each in self.known.trials if each.trial.detector.level != "shadow"]


def read_store(home):
    service = build_service(load_settings({"OKL_HOME": str(home)}))
    migrate(service.engine)
    with service.read() as db:
        store = Store(
            max(each.result.until for each in db.scalars(select(StoredDetector)) if each.result),
            trials_for_checkout(db, db.scalars(select(Repo.id)).one()),
            set(db.scalars(select(Comment.pr))),
            set(db.scalars(select(Pull.number).filter_by(state="merged"))),
            db.scalar(select(func.max(Comment.created_at))),
            db.execute(select(Source.comment_id, Source.lesson_id)).all(),
        )
    service.close()
    return store


def in_force(stores, at):
    return next((store for store in reversed(stores) if store.start < at), stores[0])


def lines_shown(folder):
    for file in folder.glob("*.question.json"):
        data = json.loads(file.read_text())["data"]
        for lesson in data.get("lessons_to_detect", []):
            yield from ((each["file"], each["line"]) for each in lesson.get("tried", {}).get("flagged", []))


def unseen_findings(stores, arguments):
    history = History(arguments.checkout, git.commit_of("HEAD", arguments.checkout))
    shown = set(lines_shown(arguments.questions)) if arguments.questions else set()
    found = defaultdict(list)
    for store in stores:
        trials, engine = store.trials, engine_for(store.trials)
        commits = [
            each
            for each in history.by_people(store.known)
            if in_force(stores, each.at) is store and (arguments.questions or each.at > store.start)
        ]
        for change in history.changes(commits, engine):
            hits = list(findings_in(engine, change))
            if change.pr not in store.reviewed and not any((hit.path, hit.code) in shown for _, hit in hits):
                for finding, hit in hits:
                    if change.at >= (trial := trials[finding.detector_id]).since:
                        found[trial.detector.id].append(hit)
    return found


def measure_findings(stores, arguments):
    found = unseen_findings(stores, arguments)
    detectors = {trial.detector.id: trial.detector for store in stores for trial in store.trials}
    samples = {
        at: random.Random(0).sample(hits, min(len(hits), JUDGED_PER_DETECTOR)) for at, hits in found.items()
    }
    rules = [
        {
            "rule": detectors[at].title,
            "more": detectors[at].fix,
            "findings": [
                {"id": f"{at}.{n}", "file": hit.path, "flagged": hit.code, "around": hit.around}
                for n, hit in enumerate(hits)
            ],
        }
        for at, hits in sorted(samples.items())
    ]
    question = json.dumps({"instructions": INSTRUCTIONS, "data": {"rules": rules}, "schema": SCHEMA})
    answer = subprocess.run(
        shlex.split(arguments.judge), input=question, capture_output=True, text=True, check=True
    )
    agreed = set(json.loads(answer.stdout)["right"])
    right = {at: sum(f"{at}.{n}" in agreed for n in range(len(hits))) for at, hits in samples.items()}
    print("| Lesson | Kind | Pattern | Level | Findings | Right |\n|---|---|---|---|---|---|")
    for at, detector in sorted(detectors.items()):
        share = f"{right[at]} of {len(samples[at])}" if at in samples else ""
        cells = (
            f"{detector.lesson_id} {detector.title}",
            detector.kind,
            f"`` {detector.pattern} ``",
            detector.level,
        )
        cells = (" ".join(cell.split()).replace("|", "\\|") for cell in cells)
        print("|", " | ".join([*cells, str(len(found.get(at, []))), share]), "|")
    total = sum(map(len, found.values()))
    weighted = sum(len(found[at]) * right[at] / len(samples[at]) for at in samples) / max(total, 1)
    print(f"\n{len(detectors)} detectors warn, and {len(found)} made {total} findings.")
    print(
        f"{sum(right.values())} of {sum(map(len, samples.values()))} judged are right; by findings, {weighted:.0%}."
    )


def measure_repeats(stores, arguments):
    with gzip.open(arguments.history) as lines:
        payloads = (json.loads(line)["payload"] for line in lines)
        comments = {
            each["comment"]["id"]: each["comment"] | {"pr": each["pull_request"]["number"]}
            for each in payloads
            if "diff_hunk" in each.get("comment", {})
        }
    counts, by_lesson = Counter(), Counter()
    for point in json.loads(arguments.labels.read_text())["points"]:
        threads = [comments[each] for each in point["threads"]]
        earlier = [each for each in threads if time_of(each) <= stores[0].last_comment]
        for thread in (each for each in threads if earlier and each not in earlier):
            store = in_force(stores, time_of(thread))
            lessons = {lesson for comment, lesson in store.sources if comment in point["threads"]}
            fired = lessons_flagging(store.trials, thread, arguments.checkout)
            by_lesson.update(fired & lessons)
            counts.update(
                {
                    "later repeats": 1,
                    "of a point from a merged pull request": any(t["pr"] in store.merged for t in earlier),
                    "whose lesson has a detector": any(t.detector.id in lessons for t in store.trials),
                    "caught by it": bool(fired & lessons),
                    "flagged by any detector": bool(fired),
                }
            )
    print(*(f"{count:d} {name}" for name, count in counts.items()), sep="\n")
    print(", ".join(f"L-{lesson}: {count}" for lesson, count in by_lesson.most_common()))


def time_of(comment):
    return datetime.fromisoformat(comment["created_at"]).timestamp()


def lessons_flagging(trials, thread, checkout):
    hunks = [hunk._replace(truncated=False) for hunk in parse_hunks(thread["diff_hunk"])]
    if not hunks:
        return set()
    file = FileDiff(thread["path"], hunks, "modified" if hunks[0].old_start else "added")
    commit = git.commit_of(thread["original_commit_id"], checkout)
    text = commit and Commit(checkout, commit).text(file.path)
    change = AcceptedChange(0, [file], {file.path: text}) if text else as_whole(AcceptedChange(0, [file], {}))
    last = hunks[-1].new_start + len(hunks[-1].new_lines()) - 1
    span = (thread.get("original_line") or 0) - (
        thread.get("original_start_line") or thread.get("original_line") or 0
    )
    return {
        trials[found.detector_id].detector.id
        for found, _ in findings_in(engine_for(trials), change)
        # A long block that only ends just above the comment is some other mistake.
        if found.kind in ("frozen", "required")
        or found.line > last - span - LINES_SHOWN
        or found.end_line >= last - span
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    measures = parser.add_subparsers(required=True)
    findings, repeats = measures.add_parser("findings"), measures.add_parser("repeats")
    for measure, run in ((findings, measure_findings), (repeats, measure_repeats)):
        measure.set_defaults(run=run)
        measure.add_argument("checkout", type=Path)
        measure.add_argument("homes", type=Path, nargs="+")
    findings.add_argument("--questions", type=Path)
    findings.add_argument("--judge", required=True)
    repeats.add_argument("--history", type=Path, required=True)
    repeats.add_argument("--labels", type=Path, required=True)
    arguments = parser.parse_args()
    arguments.run([read_store(home) for home in arguments.homes], arguments)


if __name__ == "__main__":
    main()
