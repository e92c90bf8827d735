"""Measure the detectors that warn in a store, on code that their writer never saw.

    python -m benchmarks.detectors findings HOME CHECKOUT --questions FOLDER --judge COMMAND
    python -m benchmarks.detectors repeats HOME HISTORY.jsonl.gz REPEATS.json

`findings` runs them on people's commits since each rule came up. It leaves out every pull request of which the store
has a comment, and every commit with a line that is flagged in one of the reader's questions (FOLDER/*.question.json).
COMMAND is a model, as for OKL_LLM_COMMAND, and judges a seeded sample from each detector.

`repeats` needs a store that learned from only the start of the history. A later labelled thread is caught when a
detector flags the lines that it shows, and that detector's lesson has a source with the same label.
"""

import argparse
import gzip
import json
import random
import shlex
import subprocess
import time
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace
from sqlalchemy import func, select

from okl.base.diff import FileDiff, parse_hunks
from okl.enforce.detectors.accepted import as_whole
from okl.enforce.detectors.trials import trials_for_checkout
from okl.engine.detectors.history import Change, engine_for, findings_in
from okl.local import git
from okl.local.detectors.history import History
from okl.platform.settings import load_settings
from okl.platform.store.migrate import migrate
from okl.records.lessons.tables import Source
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Comment
from okl.wiring.startup import build_service

JUDGED_PER_DETECTOR, LINES_SHOWN = 5, 4
INSTRUCTIONS = """Each rule comes from a repository's code reviews. A tool flagged the lines listed under it.
A finding is right if the flagged code really breaks the rule as it is worded, so that the reviewer who made the rule
would agree with the warning. It is wrong if the code only looks alike, or the rule cannot sensibly apply there.
Be strict, and count a doubtful one as wrong. Put each finding's id in `right` or in `wrong`."""
IDS = {"type": "array", "items": {"type": "string"}}
SCHEMA = {"type": "object", "properties": {"right": IDS, "wrong": IDS}, "required": ["right", "wrong"]}


def lines_shown(folder):
    for file in folder.glob("*.question.json"):
        data = json.loads(file.read_text())["data"]
        for lesson in data.get("lessons_to_detect", []):
            yield from ((each["file"], each["line"]) for each in lesson.get("tried", {}).get("flagged", []))


def unseen_findings(db, known, trials, arguments):
    start = time.perf_counter()
    history, engine = (
        History(arguments.checkout, git.commit_of("HEAD", arguments.checkout)),
        engine_for(trials),
    )
    reviewed, shown = set(db.scalars(select(Comment.pr))), set(lines_shown(arguments.questions))
    commits, found = history.by_people(known), defaultdict(list)
    for change in history.changes(commits, engine):
        hits = list(findings_in(engine, change))
        if change.pr not in reviewed and not any((hit.path, hit.code) in shown for _, hit in hits):
            for finding, hit in hits:
                if change.at >= max(trials[finding.detector_id].since, arguments.after):
                    found[finding.detector_id].append(hit)
    print(f"{len(commits)} of {len(history.log)} commits are people's; {time.perf_counter() - start:.1f} s\n")
    return found


def measure_findings(db, known, trials, arguments):
    found = unseen_findings(db, known, trials, arguments)
    samples = {
        at: random.Random(0).sample(hits, min(len(hits), JUDGED_PER_DETECTOR)) for at, hits in found.items()
    }
    rules = [
        {
            "rule": trials[at].detector.title,
            "more": trials[at].detector.fix,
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
    for at, detector in enumerate(trial.detector for trial in trials):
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
    print(f"\n{len(trials)} detectors warn, and {len(found)} made {total} findings.")
    print(
        f"{sum(right.values())} of {sum(map(len, samples.values()))} judged are right; by findings, {weighted:.0%}."
    )


def measure_repeats(db, _known, trials, arguments):
    with gzip.open(arguments.history) as lines:
        comments = {c["id"]: c for line in lines if (c := json.loads(line)["payload"].get("comment"))}
    cut = db.scalar(select(func.max(Comment.created_at)))
    sources = db.execute(select(Source.comment_id, Source.lesson_id)).all()
    everywhere = [
        t if t.detector.kind in ("frozen", "required") else replace(t, detector=replace(t.detector, paths=()))
        for t in trials
    ]
    for name, chosen in (("As stored", trials), ("Whatever the folder", everywhere)):
        engine, later, caught, flagged = engine_for(chosen), 0, 0, 0
        for point in json.loads(arguments.repeats.read_text())["points"]:
            threads = [comments[each] for each in point["threads"]]
            after = [each for each in threads if datetime.fromisoformat(each["created_at"]).timestamp() > cut]
            lessons = {lesson for comment, lesson in sources if comment in point["threads"]}
            for thread in after if len(after) < len(threads) else ():
                fired = {chosen[at].detector.id for at in detectors_at(engine, thread)}
                later, caught, flagged = later + 1, caught + bool(fired & lessons), flagged + bool(fired)
        print(
            f"{name}: {caught} of {later} later repeats caught by their own lesson's detector, {flagged} by any"
        )


def detectors_at(engine, thread):
    hunks = [hunk._replace(truncated=False) for hunk in parse_hunks(thread.get("diff_hunk") or "")]
    if not hunks:
        return set()
    file = FileDiff(thread["path"], hunks, "modified" if hunks[0].old_start else "added")
    last = hunks[-1].new_start + len(hunks[-1].new_lines()) - 1
    span = (thread.get("original_line") or 0) - (
        thread.get("original_start_line") or thread.get("original_line") or 0
    )
    return {
        found.detector_id
        for found, _ in findings_in(engine, as_whole(Change(0, [file], {})))
        if found.kind in ("frozen", "required") or found.end_line > last - span - LINES_SHOWN
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    measures = parser.add_subparsers(required=True)
    findings, repeats = measures.add_parser("findings"), measures.add_parser("repeats")
    for measure, run, names in (
        (findings, measure_findings, ("home", "checkout")),
        (repeats, measure_repeats, ("home", "history", "repeats")),
    ):
        measure.set_defaults(run=run)
        for name in names:
            measure.add_argument(name, type=Path)
    findings.add_argument("--questions", type=Path, required=True)
    findings.add_argument("--judge", required=True)
    findings.add_argument("--after", type=lambda text: datetime.fromisoformat(text).timestamp(), default=0)
    arguments = parser.parse_args()
    service = build_service(load_settings({"OKL_HOME": str(arguments.home)}))
    migrate(service.engine)
    with service.read() as db:
        known = trials_for_checkout(db, db.scalars(select(Repo.id)).one())
        arguments.run(
            db,
            known,
            [each.trial for each in known.trials if each.trial.detector.level != "shadow"],
            arguments,
        )
    service.close()


if __name__ == "__main__":
    main()
