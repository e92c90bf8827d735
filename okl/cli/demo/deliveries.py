"""Build the webhook deliveries of a made-up pull request."""

import itertools
import time
import uuid
from typing import Any
from zlib import crc32

from okl.base.times import DAY, MINUTE, moment

Json = dict[str, Any]
_ids = itertools.count(1_000_000)


class Timeline:
    """Made-up time. It starts in the past, so that a story can take weeks and still end before today."""

    def __init__(self, days_ago: int) -> None:
        self.now = time.time() // 1 - days_ago * DAY

    def tick(self) -> str:
        self.now += MINUTE
        return moment(self.now).isoformat()


timeline = Timeline(days_ago=60)


def account(login: str) -> Json:
    return {"login": login, "id": crc32(login.encode()), "type": "Bot" if login.endswith("[bot]") else "User"}


class PullStory:
    """Each method returns one `{event, delivery, payload}`, dated a minute after the last."""

    def __init__(
        self, repo: str, number: int, author: str = "author", title: str = "A change", body: str = ""
    ) -> None:
        self.url = f"https://github.example/{repo}/pull/{number}"
        self.repository: Json = {
            "id": crc32(repo.encode()),
            "full_name": repo,
            "html_url": f"https://github.example/{repo}",
            "default_branch": "main",
            "private": False,
        }
        self.pull: Json = {
            "number": number,
            "title": title,
            "body": body,
            "state": "open",
            "html_url": self.url,
            "user": account(author),
            "author_association": "MEMBER",
            "merged_at": None,
            "head": {
                "ref": f"change-{number}",
                "sha": f"{number:040x}",
                "repo": {"id": self.repository["id"]},
            },
            "base": {"ref": "main", "sha": "0" * 40},
        }

    def open(self) -> Json:
        return self.event("pull_request", "opened")

    def push(self) -> Json:
        self.pull |= {"head": self.pull["head"] | {"sha": f"{next(_ids):040x}"}}
        return self.event("pull_request", "synchronize")

    def merge(self) -> Json:
        self.pull |= {"state": "closed", "merged": True, "merged_at": timeline.tick()}
        return self.event("pull_request", "closed")

    def close(self) -> Json:
        self.pull |= {"state": "closed", "merged": False}
        return self.event("pull_request", "closed")

    def reopen(self) -> Json:
        self.pull |= {"state": "open"}
        return self.event("pull_request", "reopened")

    def comment(
        self,
        body: str,
        path: str = "src/main.py",
        hunk: str = "@@ -0,0 +1,1 @@\n+pass",
        by: str = "reviewer",
        association: str = "MEMBER",
    ) -> Json:
        comment = self._posted(body, by, association, "discussion_r")
        comment |= {"path": path, "diff_hunk": hunk, "line": None, "original_line": 1}
        return self.event("pull_request_review_comment", "created", comment=comment)

    def reply(self, to: Json, body: str, by: str = "reviewer", association: str = "MEMBER") -> Json:
        first = to["payload"]["comment"]
        delivery = self.comment(body, first["path"], first["diff_hunk"], by, association)
        delivery["payload"]["comment"]["in_reply_to_id"] = first.get("in_reply_to_id", first["id"])
        return delivery

    def say(self, body: str, by: str = "reviewer", association: str = "MEMBER") -> Json:
        """A general comment."""
        delivery = self.event(
            "issue_comment", "created", comment=self._posted(body, by, association, "issuecomment-")
        )
        pull = delivery["payload"].pop("pull_request")
        issue = {name: pull[name] for name in ("number", "title", "state", "user", "html_url", "updated_at")}
        delivery["payload"]["issue"] = issue | {"pull_request": {"merged_at": pull["merged_at"]}}
        return delivery

    def review(self, body: str | None, by: str = "reviewer", association: str = "MEMBER") -> Json:
        review = self._posted(body, by, association, "pullrequestreview-")
        review |= {"submitted_at": review.pop("created_at"), "updated_at": None, "state": "commented"}
        return self.event("pull_request_review", "submitted", review=review)

    def edit(self, delivery: Json, body: str) -> Json:
        part = "review" if "review" in delivery["payload"] else "comment"
        return self._again(delivery, "edited", part, {"body": body, "updated_at": timeline.tick()})

    def delete(self, delivery: Json) -> Json:
        return self._again(delivery, "deleted", "comment", {})

    def event(self, name: str, action: str, **parts: Json) -> Json:
        pull = self.pull | {"updated_at": timeline.tick()}
        payload = {"action": action, "repository": dict(self.repository), "pull_request": pull, **parts}
        return {"event": name, "delivery": str(uuid.uuid4()), "payload": payload}

    def _again(self, delivery: Json, action: str, part: str, changes: Json) -> Json:
        payload = delivery["payload"] | {"action": action, part: delivery["payload"][part] | changes}
        return {"event": delivery["event"], "delivery": str(uuid.uuid4()), "payload": payload}

    def _posted(self, body: str | None, by: str, association: str, anchor: str) -> Json:
        at, number = timeline.tick(), next(_ids)
        return {
            "id": number,
            "body": body,
            "user": account(by),
            "author_association": association,
            "created_at": at,
            "updated_at": at,
            "html_url": f"{self.url}#{anchor}{number}",
        }
