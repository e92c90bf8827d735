"""A pull request, and what people do on it."""

from tests.fake_github.comment import Comment, ReviewComment
from tests.fake_github.git import diff_entries, hunk_ending_at


class Pull:
    def __init__(self, repo, number, title, body, author, fork, base, branch, head):
        self.repo, self.hub, self.id, self.number = repo, repo.hub, repo.hub.next_id(), number
        self.title, self.body, self.author = title, body, author
        self.fork, self.base, self.branch, self.head = fork, base, branch, head
        self.base_commit = repo.branches[base]
        self.created_at = self.updated_at = self.hub.tick()
        self.closed_at = self.merged_at = self.merge_commit = None
        self.reviews, self.is_huge = [], False

    @property
    def html_url(self):
        return f"{self.repo.html_url}/pull/{self.number}"

    @property
    def fork_point(self):
        return self.head.merge_base(self.base_commit)

    @property
    def changes(self):
        return self.head.changes_since(self.fork_point)

    @property
    def files(self):
        return diff_entries(self.fork_point, self.head)

    @property
    def comments(self):
        return [comment for comment in self.repo.comments.values() if comment.pull is self]

    @property
    def bot_comments(self):
        """What was posted through the API, in threads or not."""
        return [comment for comment in self.comments if comment.through_api]

    def comment(self, body, by="maya", path=None, line=None):
        """Start a review thread; by default on the last added line of the first changed file."""
        path = path or next(iter(self.changes))
        before, after = self.fork_point.files.get(path, ""), self.head.files[path]
        old = set(before.splitlines())
        line = line or max(number for number, text in enumerate(after.splitlines(), 1) if text not in old)
        anchor = {
            "path": path,
            "original_line": line,
            "original_commit_id": self.head.sha,
            "diff_hunk": hunk_ending_at(before, after, line),
        }
        return ReviewComment(self, body, by, anchor).publish()

    def say(self, body, by="maya", through_api=False):
        """A general comment."""
        return Comment(self, body, by).publish(through_api)

    def review(self, body, by="maya", state="commented"):
        self.updated_at, review_id = self.hub.tick(), self.hub.next_id()
        review = {
            "id": review_id,
            "user": self.hub.user(by),
            "body": body,
            "state": state,
            "commit_id": self.head.sha,
            "submitted_at": self.updated_at,
            "html_url": f"{self.html_url}#pullrequestreview-{review_id}",
            "author_association": self.repo.association(by),
        }
        self.reviews.append(review)
        self.repo.emit("pull_request_review", by, action="submitted", review=review, pull_request=self.json())

    def push(self, changes, message="Address review"):
        return self._move_head(self.repo.commit(self.head, changes, message))

    def rebase(self, changes=None):
        """Force-push the pull request's changes, and any more, as one commit on today's base branch."""
        own, self.base_commit = self.changes, self.repo.branches[self.base]
        return self._move_head(self.repo.commit(self.base_commit, own | (changes or {}), self.title))

    def _move_head(self, commit):
        before, self.head, self.updated_at = self.head, commit, self.hub.tick()
        self.announce("synchronize", self.author, before=before.sha, after=commit.sha)
        return commit

    def merge(self, by="maya"):
        """Squash and merge."""
        self.merge_commit = self.repo.push(self.changes, f"{self.title} (#{self.number})", by, self.base)
        self.merged_at = self.closed_at = self.updated_at = self.hub.tick()
        self.announce("closed", by)

    def land(self, trailer, by="maya"):
        """As a bot or a rebase does it: GitHub shows the pull request as closed, and not as merged."""
        self.repo.push(self.changes, f"{self.title}\n\n{trailer}", by, self.base)
        self.close(by)

    def enqueue(self, by="maya"):
        """Put it in the merge queue, and give the group's head. Only an App gets `merge_group`."""
        base = self.repo.branches[self.base]
        branch = f"gh-readonly-queue/{self.base}/pr-{self.number}-{base.sha}"
        self.repo.branches[branch] = base
        head = self.repo.push(self.changes, "Merge group", by, branch)
        if self.repo.installation:
            group = {"head_sha": head.sha, "base_sha": base.sha, "base_ref": f"refs/heads/{self.base}"}
            self.repo.emit("merge_group", by, action="checks_requested", merge_group=group)
        return head

    def close(self, by="maya"):
        self.closed_at = self.updated_at = self.hub.tick()
        self.announce("closed", by)

    def reopen(self, by="maya"):
        self.closed_at, self.updated_at = None, self.hub.tick()
        self.announce("reopened", by)

    def announce(self, action, by, **fields):
        self.repo.emit(
            "pull_request", by, action=action, number=self.number, pull_request=self.full_json(), **fields
        )

    def json(self):
        """As in listings and comment events, which lack `merged`."""
        repo = self.repo.json()
        owner = self.author if self.fork else self.repo.owner
        fork = {"id": self.id + 10**9, "full_name": f"{owner}/{repo['name']}", "owner": self.hub.user(owner)}
        return {
            "id": self.id,
            "number": self.number,
            "html_url": self.html_url,
            "state": "closed" if self.closed_at else "open",
            "draft": False,
            "title": self.title,
            "body": self.body or None,
            "user": self.hub.user(self.author),
            "author_association": self.repo.association(self.author),
            "created_at": self.created_at,
            "updated_at": self.updated_at,
            "closed_at": self.closed_at,
            "merged_at": self.merged_at,
            "merge_commit_sha": self.merge_commit and self.merge_commit.sha,
            "head": {
                "label": f"{owner}:{self.branch}",
                "ref": self.branch,
                "sha": self.head.sha,
                "repo": repo | fork if self.fork else repo,
            },
            "base": {"ref": self.base, "sha": self.base_commit.sha, "repo": repo},
        }

    def full_json(self):
        return self.json() | {"merged": bool(self.merged_at), "changed_files": len(self.files)}

    def issue_json(self):
        pull = self.json()
        shared = "number title body user state html_url author_association created_at updated_at closed_at"
        link = {"html_url": self.html_url, "merged_at": self.merged_at}
        return {key: pull[key] for key in shared.split()} | {"id": self.id + 2 * 10**9, "pull_request": link}
