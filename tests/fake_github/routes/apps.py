"""The manifest flow, installations and their tokens."""

import json
import secrets
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from werkzeug.utils import redirect

from tests.fake_github.routing import REPO, Refusal, found, paged, reply, route


@route("POST", "/settings/apps/new", "nothing")
@route("POST", "/organizations/<organisation>/settings/apps/new", "nothing")
def register_app(request, organisation=None):
    """The page on which a person confirms the manifest. Here they always do."""
    manifest = json.loads(request.form["manifest"])
    if "url" not in manifest or len(manifest["name"]) > 34:
        raise Refusal(422, "Invalid GitHub App configuration")
    code = secrets.token_hex()
    request.hub.codes[code] = request.hub.app(
        manifest["name"].lower().replace(" ", "-"),
        manifest["default_permissions"],
        events=manifest.get("default_events", []),
        webhook_secret=secrets.token_hex() if "hook_attributes" in manifest else None,
        callback_urls=manifest.get("callback_urls", []),
    )
    return redirect(f"{manifest['redirect_url']}?{urlencode({'code': code, 'state': request.args['state']})}")


@route("POST", "/app-manifests/<code>/conversions", "nothing")
def convert_manifest(request, code):
    app = found(request.hub.codes.pop(code, None))
    keys = {"pem": app.pem, "webhook_secret": app.webhook_secret, "client_secret": app.client_secret}
    return reply(app.json() | keys, 201)


@route("GET", "/app", "jwt")
def get_app(request):
    return request.app.json()


@route("GET", "/app/installations", "jwt")
def list_installations(request):
    return paged(request, [each for each in request.hub.installations.values() if each.app is request.app])


@route("GET", "/app/installations/<int:installation_id>", "jwt")
def get_installation(request, installation_id):
    return found(request.hub.installations.get(installation_id)).json()


@route("GET", f"{REPO}/installation", "jwt")
def get_repo_installation(request):
    return found(request.repo.installation).json()


@route("POST", "/app/installations/<int:installation_id>/access_tokens", "jwt")
def create_token(request, installation_id):
    installation = found(request.hub.installations.get(installation_id))
    if installation.suspended_at:
        raise Refusal(403, "This installation has been suspended")
    token = request.hub.token(installation.app.login, installation, lifetime=3600)
    expires = datetime.now(UTC) + timedelta(hours=1)
    return reply({"token": token, "expires_at": expires.strftime("%Y-%m-%dT%H:%M:%SZ")}, 201)


@route("GET", "/installation/repositories")
def list_installed_repos(request):
    return paged(request, request.caller.installation.repos, "repositories")
