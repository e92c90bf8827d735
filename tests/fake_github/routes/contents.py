"""Files, commits, comparisons and archives."""

import base64
import io
import tarfile

from werkzeug.utils import redirect
from werkzeug.wrappers import Response

from tests.fake_github.git import diff_entries
from tests.fake_github.routing import REPO, Refusal, found, paged, route

READ = "contents:read"


def _commit(request, ref):
    return found(request.repo.resolve(ref or request.repo.default_branch))


@route("GET", f"{REPO}/contents/<path:path>", READ)
def get_file(request, path):
    """Above 1 MB the content is left out, as on GitHub."""
    data = found(_commit(request, request.args.get("ref")).files.get(path)).encode(errors="surrogateescape")
    file = {"type": "file", "path": path, "size": len(data)}
    if len(data) > 2**20:
        return file | {"encoding": "none", "content": ""}
    return file | {"encoding": "base64", "content": base64.encodebytes(data).decode()}


@route("GET", f"{REPO}/commits", READ)
def list_commits(request):
    history, since = _commit(request, request.args.get("sha")).history(), request.args.get("since", "")
    newest_first = sorted(history, key=lambda commit: commit.date, reverse=True)
    return paged(request, [commit for commit in newest_first if commit.date >= since])


@route("GET", f"{REPO}/git/matching-refs/heads/<path:start>", READ)
def list_branches(request, start):
    return [
        {"ref": f"refs/heads/{name}", "object": {"type": "commit", "sha": commit.sha}}
        for name, commit in request.repo.branches.items()
        if name.startswith(start)
    ]


@route("GET", f"{REPO}/commits/<ref>", READ)
def get_commit(request, ref):
    commit = _commit(request, ref)
    return commit.json() | {"files": diff_entries(commit.parents[0], commit)[:300] if commit.parents else []}


@route("GET", f"{REPO}/compare/<path:basehead>", READ)
def compare(request, basehead):
    base, head = (_commit(request, ref) for ref in basehead.split("..."))
    common = head.merge_base(base)
    ahead = [commit for commit in reversed(head.history()) if commit not in base.history()]
    behind = [commit for commit in base.history() if commit not in head.history()]
    return {
        "status": "diverged"
        if ahead and behind
        else "ahead"
        if ahead
        else "behind"
        if behind
        else "identical",
        "ahead_by": len(ahead),
        "behind_by": len(behind),
        "total_commits": len(ahead),
        "base_commit": base.json(),
        "merge_base_commit": common.json(),
        "commits": [commit.json() for commit in ahead[:250]],
        "files": diff_entries(common, head)[:300],
    }


@route("GET", f"{REPO}/tarball/<path:ref>", READ)
def get_tarball(request, ref):
    commit, packed = _commit(request, ref), io.BytesIO()
    folder = f"{request.repo.full_name.replace('/', '-')}-{commit.sha[:7]}"
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for path, text in commit.files.items():
            member = tarfile.TarInfo(f"{folder}/{path}")
            member.size = len(text.encode(errors="surrogateescape"))
            archive.addfile(member, io.BytesIO(text.encode(errors="surrogateescape")))
    return redirect(request.hub.download_link(packed.getvalue()))


@route("GET", "/downloads/<link>", "nothing")
def download(request, link):
    if "Authorization" in request.headers:
        raise Refusal(400, "Signed links take no Authorization header")
    return Response(found(request.hub.downloads.get(link)), content_type="application/octet-stream")
