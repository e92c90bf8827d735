"""Signing in with GitHub. The person at the browser is `github.browser_user`, who always agrees."""

import secrets
from urllib.parse import urlencode

from werkzeug.utils import redirect

from tests.fake_github.routing import Refusal, found, paged, route


def _app(request):
    apps = request.hub.apps.values()
    return found(next((app for app in apps if app.client_id == request.values["client_id"]), None))


@route("GET", "/login/oauth/authorize", "nothing")
def authorise(request):
    callback, allowed = request.args["redirect_uri"], _app(request).callback_urls
    if allowed and callback not in allowed:
        raise Refusal(400, "The redirect_uri is not associated with this application.")
    code = secrets.token_hex()
    request.hub.codes[code] = request.hub.browser_user
    return redirect(f"{callback}?{urlencode({'code': code, 'state': request.args['state']})}")


@route("POST", "/login/oauth/access_token", "nothing")
def exchange_code(request):
    """Failures come with status 200, as on GitHub."""
    if request.values["client_secret"] != _app(request).client_secret:
        return {
            "error": "incorrect_client_credentials",
            "error_description": "The client secret is incorrect.",
        }
    login = request.hub.codes.pop(request.values["code"], None)
    if not login:
        return {"error": "bad_verification_code", "error_description": "The code is incorrect or expired."}
    return {"access_token": request.hub.token(login), "token_type": "bearer"}


@route("GET", "/user")
def get_user(request):
    if request.caller.installation:
        raise Refusal(403, "Resource not accessible by integration")
    return request.hub.user(request.caller.login)


def _reachable(request, installation):
    return [repo for repo in installation.repos if request.caller.login in repo.roles]


@route("GET", "/user/installations")
def list_own_installations(request):
    installations = request.hub.installations.values()
    return paged(request, [each for each in installations if _reachable(request, each)], "installations")


@route("GET", "/user/installations/<int:installation_id>/repositories")
def list_own_repos(request, installation_id):
    repos = _reachable(request, found(request.hub.installations.get(installation_id)))
    return paged(request, [repo.json_for(request.caller.login) for repo in repos], "repositories")
