"""A repository: its people, branches, pull requests and CI."""

from collections import defaultdict

from tests.fake_github.git import Commit
from tests.fake_github.pull import Pull


class Repo:
    def __init__(self, hub, full_name, files, private):
        self.hub, self.id, self.full_name, self.private = hub, hub.next_id(), full_name, private
        self.default_branch, self.archived = "main", False
        self.roles = {"admin": "admin", "maya": "write", "noor": "write", "omar": "write"}
        self.hidden_members = set()
        self.commits, self.pulls, self.comments = {}, {}, {}
        self.branches = {"main": self.commit(None, files)}
        self.state = defaultdict(dict)  # for route files: `repo.state["check_runs"][id]`

    @property
    def owner(self):
        return self.full_name.partition("/")[0]

    @property
    def head(self):
        return self.branches[self.default_branch]

    @property
    def html_url(self):
        return f"{self.hub.url}/{self.full_name}"

    @property
    def api_url(self):
        return f"{self.hub.api_url}/repos/{self.full_name}"

    @property
    def installation(self):
        return next((each for each in self.hub.installations.values() if self in each.repos), None)

    def association(self, login):
        return "MEMBER" if login in self.roles and login not in self.hidden_members else "CONTRIBUTOR"

    def commit(self, parent, changes, message="Change"):
        """`changes` maps paths to their new text, or to None to delete them."""
        files = {
            path: text
            for path, text in ((parent.files if parent else {}) | changes).items()
            if text is not None
        }
        commit = Commit(files, (parent,) if parent else (), message, self.hub.timestamp())
        self.commits[commit.sha] = commit
        return commit

    def resolve(self, ref):
        return self.branches.get(ref) or self.commits.get(ref)

    def push(self, changes, message="Change", by="maya", branch="main"):
        before = self.branches.get(branch, self.head)
        after = self.branches[branch] = self.commit(before, changes, message)
        touched = {
            "added": [
                path for path, text in changes.items() if text is not None and path not in before.files
            ],
            "modified": [path for path, text in changes.items() if text is not None and path in before.files],
            "removed": [path for path, text in changes.items() if text is None],
        }
        commits = [{"id": after.sha, "message": message, "timestamp": after.date, **touched}]
        self.emit("push", by, ref=f"refs/heads/{branch}", before=before.sha, after=after.sha, commits=commits)
        return after

    def merge_branch(self, branch, by="maya"):
        """`git merge` and a push to the default branch, with no pull request."""
        before, side = self.head, self.branches[branch]
        merge = self.commit(before, side.changes_since(side.merge_base(before)), f"Merge {branch}")
        merge.parents, self.branches[self.default_branch] = (before, side), merge
        new = [each for each in reversed(merge.history()) if each not in before.history()]
        commits = [{"id": each.sha, "message": each.message, "timestamp": each.date} for each in new]
        self.emit("push", by, ref=f"refs/heads/{self.default_branch}", after=merge.sha, commits=commits)

    def open_pull(
        self, changes=None, title="Add a job", *, by="ana", body="", fork=False, base="main", branch=None
    ):
        number = len(self.pulls) + 1
        head = self.commit(
            self.branches[base], changes or {f"src/job{number}.py": "stamp = datetime.utcnow()\n"}, title
        )
        pull = self.pulls[number] = Pull(
            self, number, title, body, by, fork, base, branch or f"work-{number}", head
        )
        pull.announce("opened", by)
        return pull

    def rename(self, name):
        old = self.json()["name"]
        self.full_name = f"{self.owner}/{name}"
        self.hub.repos[self.full_name.lower()] = self
        self.emit("repository", "admin", action="renamed", changes={"repository": {"name": {"from": old}}})

    def delete(self):
        self.emit("repository", "admin", action="deleted")
        self.hub.repos = {name: repo for name, repo in self.hub.repos.items() if repo is not self}
        if installation := self.installation:
            installation.repos.remove(self)

    def emit(self, event, by, /, **fields):
        payload = {**fields, "repository": self.json(), "sender": self.hub.user(by)}
        if installation := self.installation:
            payload["installation"] = {"id": installation.id}
            events = installation.app.events
            if installation.suspended_at or (events is not None and event not in events):
                return
        self.hub.emit(event, payload)

    def json(self):
        return {
            "id": self.id,
            "name": self.full_name.partition("/")[2],
            "full_name": self.full_name,
            "private": self.private,
            "archived": self.archived,
            "html_url": self.html_url,
            "owner": self.hub.user(self.owner),
            "default_branch": self.default_branch,
        }

    def json_for(self, login):
        role = self.roles.get(login)
        can = {"admin": role == "admin", "push": role in ("write", "maintain", "admin"), "pull": True}
        return self.json() | {"permissions": can}
