"""General comments and review comments, with their reactions."""

REACTIONS = ("+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes")


class Comment:
    area, fragment, event = "issues", "issuecomment-", "issue_comment"

    def __init__(self, pull, body, author):
        self.pull, self.repo, self.hub = pull, pull.repo, pull.hub
        self.id, self.body, self.author = self.hub.next_id(), body, author
        self.created_at = self.updated_at = pull.updated_at = self.hub.tick()
        self.reactions, self.through_api = [], False

    def publish(self, through_api=False):
        self.repo.comments[self.id], self.through_api = self, through_api
        self._announce("created", self.author)
        return self

    def edit(self, body, by=None):
        old, self.body, self.updated_at = self.body, body, self.hub.tick()
        self._announce("edited", by or self.author, changes={"body": {"from": old}})

    def delete(self):
        del self.repo.comments[self.id]
        self._announce("deleted", self.author)

    def react(self, content, by):
        """Sends no webhook and leaves `updated_at` alone, as on GitHub."""
        reaction = {"id": self.hub.next_id(), "user": self.hub.user(by), "content": content}
        self.reactions.append(reaction | {"created_at": self.hub.tick()})

    def unreact(self, by):
        self.reactions = [reaction for reaction in self.reactions if reaction["user"] != self.hub.user(by)]

    def _announce(self, action, by, **fields):
        self.repo.emit(self.event, by, action=action, comment=self.json(), **self._parent(), **fields)

    def _parent(self):
        return {"issue": self.pull.issue_json()}

    def _place(self):
        return {"issue_url": f"{self.repo.api_url}/issues/{self.pull.number}"}

    def json(self):
        contents = [reaction["content"] for reaction in self.reactions]
        return self._place() | {
            "id": self.id,
            "body": self.body,
            "user": self.hub.user(self.author),
            "author_association": self.repo.association(self.author),
            "created_at": self.created_at,
            "updated_at": self.updated_at,
            "html_url": f"{self.pull.html_url}#{self.fragment}{self.id}",
            "reactions": {"total_count": len(contents)} | {name: contents.count(name) for name in REACTIONS},
        }


class ReviewComment(Comment):
    area, fragment, event = "pulls", "discussion_r", "pull_request_review_comment"

    def __init__(self, pull, body, author, anchor, root=None):
        super().__init__(pull, body, author)
        self.anchor, self.root = anchor, root

    @property
    def replies(self):
        return [comment for comment in self.pull.comments if getattr(comment, "root", None) is self]

    @property
    def bot_replies(self):
        return [comment for comment in self.replies if comment.through_api]

    def reply(self, body, by="maya", through_api=False):
        return ReviewComment(self.pull, body, by, self.anchor, self.root or self).publish(through_api)

    def resolve(self, by="maya"):
        thread = {
            "node_id": f"PRRT_{self.id}",
            "comments": [comment.json() for comment in (self, *self.replies)],
        }
        self.repo.emit("pull_request_review_thread", by, action="resolved", thread=thread, **self._parent())

    def _parent(self):
        return {"pull_request": self.pull.json()}

    def _place(self):
        place = self.anchor | {
            "pull_request_url": f"{self.repo.api_url}/pulls/{self.pull.number}",
            "commit_id": self.pull.head.sha,
            "side": "RIGHT",
            "line": self._current_line(),
            "start_line": None,
            "original_start_line": None,
        }
        return place | {"in_reply_to_id": self.root.id} if self.root else place

    def _current_line(self):
        """None once the comment is outdated."""
        lines = self.pull.head.files.get(self.anchor["path"], "").splitlines()
        text = self.anchor["diff_hunk"].rpartition("\n")[2][1:]
        return lines.index(text) + 1 if text in lines else None
