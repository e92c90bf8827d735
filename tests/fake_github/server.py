"""What all of GitHub's API has in common: credentials, rate limits, ETags, renames and faults."""

import hashlib
import importlib
import pkgutil
import re
import socket
import threading
import time
from dataclasses import dataclass

import jwt
from werkzeug.exceptions import HTTPException
from werkzeug.serving import WSGIRequestHandler, make_server
from werkzeug.utils import redirect
from werkzeug.wrappers import Request, Response

from tests.fake_github import routes
from tests.fake_github.apps import private_key
from tests.fake_github.routing import ROUTES, Refusal, found, reply

for module in pkgutil.iter_modules(routes.__path__):
    importlib.import_module(f"{routes.__name__}.{module.name}")

API = "/api/v3"


@dataclass
class Fault:
    method: str
    path: str
    status: int | None
    times: float
    after: int
    applied: bool
    headers: dict | None
    message: str

    def strikes(self, method, path):
        if method != self.method or not self.times or not re.search(self.path, path):
            return False
        self.after -= 1
        self.times -= self.after < 0
        return self.after < 0


@dataclass
class Exchange:
    method: str
    path: str
    query: dict
    headers: dict
    body: object
    status: int
    reply: bytes | None
    is_api: bool


class _Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


class Server:
    def __init__(self, hub):
        self.hub = hub
        self._local = threading.local()
        self._http = make_server("127.0.0.1", 0, self._answer, threaded=True, request_handler=_Quiet)
        self.url = f"http://127.0.0.1:{self._http.port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._http.shutdown()

    def is_answering(self):
        return getattr(self._local, "answering", False)

    def _answer(self, environ, start_response):
        self._local.answering = True
        request = Request(environ)
        request.hub, request.caller = self.hub, None
        path = self._by_name(request.path.removeprefix(API))
        with self.hub.lock:
            fault = next((fault for fault in self.hub.faults if fault.strikes(request.method, path)), None)
            if not fault or fault.applied:
                response = self._respond(request, path)
            if fault:
                response = reply({"message": fault.message}, fault.status or 500, fault.headers)
            self._record(request, path, response, is_genuine=not fault)
        if fault and fault.status is None:
            environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
        return response(environ, start_response)

    def _by_name(self, path):
        """A repository can also be addressed by its id. Routes, faults and the log see its name."""
        if by_id := re.match(r"/repositories/(\d+)", path):
            names = {repo.id: repo.full_name for repo in list(self.hub.repos.values())}
            return f"/repos/{names.get(int(by_id[1]), 'nobody/nothing')}{path[by_id.end() :]}"
        return path

    def _record(self, request, path, response, is_genuine):
        body, answer = (
            request.get_json(silent=True),
            response.data if response.is_json and is_genuine else None,
        )
        sent = (request.method, path, request.args.to_dict(), dict(request.headers), body)
        self.hub.requests.append(Exchange(*sent, response.status_code, answer, request.path.startswith(API)))

    def _respond(self, request, path):
        try:
            response = self._dispatch(request, path)
        except Refusal as refusal:
            response = refusal.response
        if request.method == "GET" and response.status_code == 200 and response.is_json:
            # An ETag holds only for the token that got it.
            etag = f'W/"{hashlib.sha1(_bearer(request).encode() + response.data).hexdigest()}"'
            if request.headers.get("If-None-Match") == etag:
                response = Response(status=304)
            response.headers["ETag"] = etag
        if request.caller:
            self._count(response)
        return response

    def _count(self, response):
        hub = self.hub
        hub.used = min(hub.used + (response.status_code != 304), hub.rate_limit)
        quota = {"limit": hub.rate_limit, "remaining": hub.rate_limit - hub.used, "used": hub.used}
        for name, value in (quota | {"reset": hub.rate_resets, "resource": "core"}).items():
            response.headers[f"x-ratelimit-{name}"] = str(value)

    def _dispatch(self, request, path):
        try:
            (handler, needs), variables = ROUTES.bind("").match(path, request.method)
        except HTTPException:
            raise Refusal(404, "Not Found") from None
        if needs == "jwt":
            request.app = self._app(request)
        elif needs != "nothing":
            self._admit(request)
        if "owner" in variables:
            name = f"{variables.pop('owner')}/{variables.pop('name')}"
            request.repo = found(self.hub.repos.get(name.lower()))
            if name.lower() != request.repo.full_name.lower():
                rest = request.full_path.rstrip("?").split(name, 1)[1]
                moved = f"{self.hub.api_url}/repositories/{request.repo.id}{rest}"
                return redirect(moved, 301 if request.method == "GET" else 307)
            if request.caller:
                _authorise(request.caller, request.repo, needs)
        answer = handler(request, **variables)
        return answer if isinstance(answer, Response) else reply(answer)

    def _app(self, request):
        try:
            claims = jwt.decode(_bearer(request), private_key().public_key(), algorithms=["RS256"])
        except jwt.InvalidTokenError:
            raise Refusal(401, "A JSON web token could not be decoded") from None
        if claims["exp"] > time.time() + 600:
            raise Refusal(401, "'Expiration time' claim ('exp') is too far in the future")
        apps = self.hub.apps.values()
        return found(next((app for app in apps if claims["iss"] in (str(app.id), app.client_id)), None))

    def _admit(self, request):
        hub = self.hub
        caller = hub.tokens.get(_bearer(request))
        if not caller or caller.expires < time.time():
            raise Refusal(401, "Bad credentials")
        if caller.installation and caller.installation.id not in hub.installations:
            raise Refusal(401, "Bad credentials")
        if caller.installation and caller.installation.suspended_at:
            raise Refusal(403, "This installation has been suspended")
        request.caller = caller
        if hub.now() >= hub.rate_resets:
            hub.used, hub.rate_resets = 0, hub.now() + 3600
        if hub.used >= hub.rate_limit:
            raise Refusal(403, "API rate limit exceeded for user ID 1.")


def _bearer(request):
    return request.headers.get("Authorization", "").partition(" ")[2]


def _authorise(caller, repo, needs):
    installation = caller.installation
    is_member = repo in installation.repos if installation else caller.login in repo.roles
    if repo.private and not is_member:
        raise Refusal(404, "Not Found")
    if installation and needs:
        area, level = needs.split(":")
        if not is_member or installation.app.permissions.get(area) not in (level, "write"):
            raise Refusal(403, "Resource not accessible by integration")
