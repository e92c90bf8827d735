"""A repository, its people's permissions and its webhooks."""

from tests.fake_github.routing import REPO, Refusal, paged, reply, route


@route("GET", REPO)
def get_repo(request):
    return request.repo.json_for(request.caller.login)


def _need_role(request, *roles):
    if not request.caller.installation and request.repo.roles.get(request.caller.login) not in roles:
        raise Refusal(403, f"Must have {roles[0]} access to the repository.")


@route("GET", f"{REPO}/collaborators/<login>/permission", "metadata:read")
def get_permission(request, login):
    _need_role(request, "write", "maintain", "admin")
    if login == "ghost":
        raise Refusal(404, "ghost is not a user")
    role = request.repo.roles.get(login, "none" if request.repo.private else "read")
    permission = {"maintain": "write", "triage": "read"}.get(role, role)
    return {"permission": permission, "role_name": role, "user": request.hub.user(login)}


@route("GET", f"{REPO}/hooks")
def list_hooks(request):
    _need_role(request, "admin")
    return paged(request, request.repo.state["hooks"].values())


@route("POST", f"{REPO}/hooks")
@route("PATCH", f"{REPO}/hooks/<int:hook_id>")
def save_hook(request, hook_id=None):
    _need_role(request, "admin")
    hook = {"id": hook_id or request.hub.next_id(), **request.json}
    request.repo.state["hooks"][hook["id"]] = hook
    return reply(hook, 200 if hook_id else 201)
