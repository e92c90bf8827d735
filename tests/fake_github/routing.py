"""What a route file needs: the decorator, refusals and paging."""

from urllib.parse import urlencode

import msgspec
from werkzeug.routing import Map, Rule
from werkzeug.wrappers import Response

ROUTES = Map()
REPO = "/repos/<owner>/<name>"


class Refusal(Exception):
    def __init__(self, status, message, headers=None):
        self.response = reply({"message": message}, status, headers)


def route(method, path, needs=None):
    """Serve `path`. `needs` is an App permission such as "checks:write", or "jwt", or "nothing".

    The handler gets the request (with `.hub`, `.caller` and, below REPO, `.repo`) and the path's variables.
    """

    def register(handler):
        ROUTES.add(Rule(path, methods=[method], endpoint=(handler, needs)))
        return handler

    return register


def reply(body, status=200, headers=None):
    return Response(
        msgspec.json.encode(body), status, headers, content_type="application/json; charset=utf-8"
    )


def found(value):
    if value is None:
        raise Refusal(404, "Not Found")
    return value


def paged(request, items, key=None):
    """One page of `items`, which are dicts or have `.json()`. `key` wraps the list in an object."""
    for ending, largest in request.hub.slow_listings.items():
        if request.path.endswith(ending) and request.args.get("per_page", 30, int) > largest:
            raise Refusal(502, "Server Error")
    items = list(items)
    size = min(request.args.get("per_page", 30, int), request.hub.page_size)
    page = request.args.get("page", 1, int)
    shown = [
        item if isinstance(item, dict) else item.json() for item in items[(page - 1) * size : page * size]
    ]
    headers = {}
    if page * size < len(items):
        links = {"next": page + 1, "last": -(-len(items) // size)}
        headers["Link"] = ", ".join(
            f'<{request.base_url}?{urlencode(request.args.to_dict() | {"page": number})}>; rel="{relation}"'
            for relation, number in links.items()
        )
    return reply({"total_count": len(items), key: shown} if key else shown, headers=headers)
