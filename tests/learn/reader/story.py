"""Remarks that only a reader can make sense of, and what the scripted one makes of them."""

from tests.support.deliveries import merged_advice

LAZY = "Compute nothing while a module loads"
SHELL = "Run programs with `subprocess.run()`"
REMARKS = ["hm, this runs at import time?", "could that wait until it is first needed", "导入时不要计算"]
SCRIPT = {remark: {"title": LAZY, "scope": "*.py"} for remark in REMARKS} | {
    "`subprocess.run()`": {"title": SHELL}
}


def raised(okl, *remarks, first=1, **comment):
    for number, remark in enumerate(remarks, first):
        okl.send(*merged_advice(number, remark, **comment))


def rules(okl):
    """What agents are told: each title, with the pull requests behind it."""
    live = [each for each in okl.lessons() if each["state"] in ("active", "candidate")]
    return {each["title"]: sorted(source["pr"] for source in each["sources"]) for each in live}


def lesson_titled(okl, title):
    return next(each for each in okl.lessons() if each["title"] == title and each["state"] != "retired")
