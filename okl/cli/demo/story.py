"""One point, from a review comment to a held push."""

from okl.base.times import DAY
from okl.cli.demo.deliveries import Json, PullStory
from okl.cli.demo.stage import REPO, Stage
from okl.enforce.gate.serving import GateRequest, check_diff
from okl.records.access.tokens import ADMIN

_TASK = "run the PDF converter with os.system and keep its output"
_NEW_CODE = """--- a/shop/export.py
+++ b/shop/export.py
@@ -1,1 +1,2 @@
 def export(path):
+    os.system(f"convert {path}")
"""


def tell_story(stage: Stage) -> None:
    _first_mention(stage)
    _repeats(stage)
    _gate(stage)


def _first_mention(stage: Stage) -> None:
    stage.heading("A reviewer makes two comments, and one of them is worth keeping")
    pull = PullStory(REPO, 101, "author-a", "Print invoices")
    point = _objection(
        pull,
        "We never call `os.system()`, because the shell would read a file name as a command. "
        "Always use `subprocess.run()` instead.",
        "shop/invoices.py",
        'os.system(f"lp {invoice.path}")',
        "reviewer-a",
    )
    typo = pull.comment("Typo: recieve", "shop/invoices.py", "@@ -0,0 +1 @@\n+# recieve a job", "reviewer-a")
    stage.quote(point)
    stage.quote(typo)
    stage.play(pull.open(), point, typo, pull.reply(point, "Good catch, done.", "author-a"))
    stage.show_lesson_from(101)

    stage.heading("In quarantine, it reaches no agent outside its pull request")
    stage.show_briefing(_TASK)

    stage.heading("The pull request merges")
    stage.play(pull.merge())
    stage.show_lesson_from(101)

    stage.heading("Now an agent hears of it before writing the mistake")
    stage.show_briefing(_TASK)


def _repeats(stage: Stage) -> None:
    stage.heading("Two more reviewers say the same in their own words")
    for number, words, path, code in [
        (
            102,
            "Please use `subprocess.run()` instead of `os.system()`.",
            "shop/labels.py",
            "os.system(printer)",
        ),
        (
            103,
            "`os.system()` is unsafe. Our convention is `subprocess.run()`.",
            "shop/backup.py",
            "os.system(job)",
        ),
    ]:
        stage.wait(DAY)
        pull = PullStory(REPO, number, "author-b")
        stage.quote(point := _objection(pull, words, path, code, f"reviewer-{'b' if number == 102 else 'c'}"))
        stage.play(point, pull.merge())
    stage.show_lesson_from(103)


def _gate(stage: Stage) -> None:
    stage.heading("okl has drafted a detector from the comments, and a maintainer lets it block")
    stage.wait(DAY)
    pull = PullStory(REPO, 104, "author-c")
    point = _objection(
        pull,
        "Use `subprocess.run()` instead of `os.system()`.",
        "shop/mail.py",
        "os.system(mail)",
        "reviewer-a",
    )
    stage.quote(command := pull.reply(point, "/okl enforce", "reviewer-a"))
    stage.play(point, command, pull.merge())
    stage.tell("$ git push", "dim")
    report = check_diff(stage.service, ADMIN, GateRequest(REPO, _NEW_CODE, advice=False))
    for found in report.findings:
        stage.tell(f"{found.path}:{found.line}: {found.level} {found.lesson_id}  {found.title}", "red")
    stage.tell(f"The gate's verdict: {report.verdict}")


def _objection(pull: PullStory, words: str, path: str, code: str, by: str) -> Json:
    return pull.comment(words, path, f"@@ -0,0 +1 @@\n+    {code}", by)
