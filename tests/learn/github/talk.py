"""What the people in these conversations say."""

from urllib.parse import parse_qs, urlsplit

import requests

from tests.support.deliveries import ADVICE

BAD, GOOD = (
    "def run(command):\n    log(command)\n    os.system(command)\n",
    "def run(command):\n    log(command)\n    subprocess.run(command)\n",
)
OTHER_ADVICE = [
    "We never use `datetime.utcnow()` in this project, because it is naive. "
    "Always use `datetime.now(UTC)` instead.",
    "Our convention is to always log with `logger.info()` instead of `print()`, "
    "because output must be structured.",
    "Never use `assert` for validation in this codebase, since it is stripped with -O. "
    "Always raise `ValueError` instead.",
]


def review(repo, advice=ADVICE, by="maya", **details):
    """A new pull request with the mistake in it, and the comment that points it out."""
    pull = repo.open_pull({f"src/job{len(repo.pulls)}.py": BAD}, **details)
    return pull, pull.comment(advice, by=by)


def sent_back(reply):
    """What GitHub's redirect would bring to okl."""
    return {name: values[0] for name, values in parse_qs(urlsplit(reply.headers["location"]).query).items()}


def confirm(form):
    return sent_back(requests.post(form.action, {"manifest": form.manifest}, allow_redirects=False))


def said(comment):
    """Our comment as people see it."""
    return comment.body.partition("\n")[2]


def signals(okl, lesson="L-1"):
    return sorted((signal["kind"], signal["person"]) for signal in okl.show(lesson)["signals"])


def requests_to(github, ending):
    return [seen for seen in github.requests if seen.path.endswith(ending)]
