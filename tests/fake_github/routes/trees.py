"""Git trees, always listed recursively and without their folders."""

import hashlib

from tests.fake_github.routing import REPO, found, route


@route("GET", f"{REPO}/git/trees/<path:ref>", "contents:read")
def get_tree(request, ref):
    commit = found(request.repo.resolve(ref))
    entries = [
        {
            "path": path,
            "mode": "100644",
            "type": "blob",
            "sha": _blob_id(text.encode(errors="surrogateescape")),
        }
        for path, text in commit.files.items()
    ]
    return {"sha": commit.sha, "tree": entries, "truncated": False}


def _blob_id(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
