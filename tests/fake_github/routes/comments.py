"""Review comments (below /pulls), general comments (below /issues) and reactions."""

from tests.fake_github.routing import REPO, Refusal, found, paged, reply, route

READ, WRITE = "pull_requests:read", "pull_requests:write"
AREA = f"{REPO}/<any(pulls, issues):area>"


def _comment(request, area, comment_id):
    comment = request.repo.comments.get(comment_id)
    return found(comment if comment and comment.area == area else None)


def _body(request):
    if not 0 < len(request.json["body"]) <= 65536:
        raise Refusal(422, "Validation Failed")
    if request.repo.archived:
        raise Refusal(403, "Repository was archived so is read-only.")
    return request.json["body"]


@route("GET", f"{AREA}/comments", READ)
@route("GET", f"{AREA}/<int:number>/comments", READ)
def list_comments(request, area, number=None):
    comments = found(request.repo.pulls.get(number)).comments if number else request.repo.comments.values()
    since, order = request.args.get("since", ""), request.args.get("sort", "created")
    comments = [comment for comment in comments if comment.area == area and comment.updated_at >= since]
    comments.sort(
        key=lambda each: getattr(each, f"{order}_at"), reverse=request.args.get("direction") == "desc"
    )
    return paged(request, comments)


@route("GET", f"{AREA}/comments/<int:comment_id>", READ)
def get_comment(request, area, comment_id):
    return _comment(request, area, comment_id).json()


@route("PATCH", f"{AREA}/comments/<int:comment_id>", WRITE)
def edit_comment(request, area, comment_id):
    comment = _comment(request, area, comment_id)
    comment.edit(_body(request), request.caller.login)
    return comment.json()


@route("GET", f"{AREA}/comments/<int:comment_id>/reactions", READ)
def list_reactions(request, area, comment_id):
    return paged(request, _comment(request, area, comment_id).reactions)


@route("POST", f"{REPO}/issues/<int:number>/comments", WRITE)
def post_comment(request, number):
    pull = found(request.repo.pulls.get(number))
    return reply(pull.say(_body(request), request.caller.login, through_api=True).json(), 201)


@route("POST", f"{REPO}/pulls/<int:number>/comments/<int:comment_id>/replies", WRITE)
def post_reply(request, number, comment_id):
    root = _comment(request, "pulls", comment_id)
    if root.root or root.pull.number != number:
        raise Refusal(422, "Replies go to the first comment of a thread")
    return reply(root.reply(_body(request), request.caller.login, through_api=True).json(), 201)
