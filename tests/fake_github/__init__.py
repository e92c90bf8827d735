"""One stateful GitHub, served over HTTP, that also sends webhooks.

A test acts as people do (`repo.open_pull`, `pull.comment`, `comment.react`), and okl talks to the same
state through real PyGithub. Each file in `routes/` serves one area of the API and is found by itself.
Replies hold a subset of GitHub's fields; `contract.py` checks them against GitHub's own description.
"""

from tests.fake_github.hub import FakeGitHub

__all__ = ["FakeGitHub"]
