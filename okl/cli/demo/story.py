"""From a review comment and a CI failure to a rulebook, a briefing and a held push."""

from pathlib import Path

from okl.base.times import DAY
from okl.cli.demo.background import play_background
from okl.cli.demo.clone import Clone
from okl.cli.demo.deliveries import Json, PullStory
from okl.cli.demo.stage import REPO, Stage
from okl.engine.ci.fixes import ChangedFile, CiFix
from okl.engine.rulebook.names import LEDGER_FILE, RULEBOOK_FILE

_CI_ERROR = "error: api/client.py is out of date with api/schema.yaml"


def tell_story(stage: Stage, folder: Path) -> None:
    _first_mention(stage)
    last_mention = _repeats(stage)
    _ci_failure(stage)

    stage.heading("After a few weeks of reviews, there is a rulebook")
    play_background(stage)
    stage.show_rulebook(most=5)

    stage.heading("A maintainer lets L-1 block pushes, and commits the rulebook")
    pull, point = last_mention
    stage.quote(command := pull.reply(point, "/okl enforce", "maya"))
    stage.play(command)
    clone, files = Clone(stage, folder / "teammate"), stage.export()
    clone.commit({RULEBOOK_FILE: files.rulebook, LEDGER_FILE: files.ledger})
    clone.run("git push origin main")
    stage.tell(f"`okl export rulebook` writes {RULEBOOK_FILE}. The rest happens in a clone, with no server.")
    _in_a_clone(stage, clone)


def _first_mention(stage: Stage) -> None:
    stage.heading("A reviewer makes two comments, and okl keeps the one that is a rule")
    pull = PullStory(REPO, 101, "sam", "Print invoices")
    words = "Always use `subprocess.run()` instead of `os.system()`. A file name could run as a command."
    point = _objection(pull, words, "shop/invoices.py", 'os.system(f"lp {invoice.path}")', "maya")
    typo = _objection(pull, "Typo: recieve", "shop/invoices.py", "# recieve a job", "maya")
    stage.quote(point)
    stage.quote(typo)
    stage.play(pull.open(), point, typo, pull.reply(point, "Good catch, done.", "sam"))
    stage.show_lesson_from(101)
    stage.play(pull.merge())


def _repeats(stage: Stage) -> tuple[PullStory, Json]:
    stage.heading("That pull request merges, and two more reviewers have to say the same")
    for number, by, words, path in [
        (102, "noor", "`os.system()` is unsafe. Our convention is `subprocess.run()`.", "shop/backup.py"),
        (
            103,
            "omar",
            "Always use `subprocess.run()` instead of `os.system()`. File names can hold anything.",
            "shop/labels.py",
        ),
    ]:
        stage.wait(DAY)
        pull = PullStory(REPO, number, "kim")
        stage.quote(point := _objection(pull, words, path, "os.system(job)", by))
        stage.play(point, pull.merge())
    stage.show_lesson_from(103)
    return pull, point


def _ci_failure(stage: Stage) -> None:
    stage.heading("A CI job fails, and okl learns from the push that fixes it")
    pull = PullStory(REPO, 104, "sam", "Add discounts to the API")
    stage.play(pull.open())
    stage.finish_ci_job(pull, "checks", passed=False, log=_CI_ERROR)
    stage.tell(f"CI on #104: {_CI_ERROR}", "red")
    stage.play(pull.push())
    stage.finish_ci_job(pull, "checks", passed=True)
    stage.supply_ci_fix(CiFix(["api/schema.yaml"], [ChangedFile("api/client.py", [], ["discount: int"])]))
    stage.tell("sam pushes a new api/client.py, the job passes, and #104 merges.", "cyan")
    stage.play(pull.merge())
    stage.show_lesson_from(104)


def _in_a_clone(stage: Stage, clone: Clone) -> None:
    clone.run("okl init --agent claude")

    stage.heading("A coding agent is briefed before it writes")
    clone.show('okl brief --task "run the PDF converter with os.system" --limit 3')

    stage.heading("Someone makes the old mistake all the same, and the push is held")
    clone.commit({"shop/export.py": 'import os\n\nos.system("convert report.pdf")\n'})
    clone.show("git push origin main:export", exits=1)


def _objection(pull: PullStory, words: str, path: str, code: str, by: str) -> Json:
    return pull.comment(words, path, f"@@ -0,0 +1 @@\n+    {code}", by)
