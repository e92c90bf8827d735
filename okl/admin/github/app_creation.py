"""Create the App through GitHub's manifest flow. Both steps are for an admin only."""

import re
import secrets
from urllib.parse import quote, urlencode

import msgspec
from msgspec import Struct

from okl.admin.github.connecting import store_app
from okl.base.errors import Invalid, NotFound, Unavailable
from okl.base.times import HOUR
from okl.platform.service import Service
from okl.platform.store.encryption import decrypt, encrypt
from okl.remote.github.addresses import GITHUB, api_url_of, web_url_of
from okl.remote.github.client import Credential, GitHubClient
from okl.remote.github.manifest import manifest_for

_LONGEST_NAME = 34
_START_AGAIN = "Start again from the set-up page."


class ManifestForm(Struct, frozen=True):
    """The browser posts `manifest`, as the form field of that name, to `action`."""

    action: str
    manifest: str


class _State(Struct, frozen=True, tag=True):
    web_url: str
    expires_at: float


def start_app(service: Service, okl_url: str, organisation: str = "", address: str = GITHUB) -> ManifestForm:
    """`okl_url` is where the browser found okl. OKL_PUBLIC_URL, where it is set, goes first."""
    web_url, organisation = web_url_of(address), organisation.strip().removeprefix("@")
    if not re.fullmatch(r"[\w-]{0,39}", organisation, re.ASCII):
        raise Invalid(f"{organisation[:60]!r} is not the name of an organisation on GitHub.")
    # An App's name is unique across GitHub. The admin can change it there.
    name = f"okl-{organisation or secrets.token_hex(3)}"[:_LONGEST_NAME]
    manifest = manifest_for(name, service.settings.public_url or okl_url)
    state = encrypt(service.settings, msgspec.json.encode(_State(web_url, service.clock() + HOUR)).decode())
    owner = f"/organizations/{organisation}" if organisation else ""
    action = f"{web_url}{owner}/settings/apps/new?{urlencode({'state': state})}"
    return ManifestForm(action, msgspec.json.encode(manifest).decode())


def finish_app(service: Service, code: str, state: str) -> str:
    """Trade GitHub's code for the App's keys. Returns the page on which to install the App."""
    try:
        started = msgspec.json.decode(decrypt(service.settings, state), type=_State)
    except (Unavailable, ValueError):
        raise Invalid(f"This set-up was not started here. {_START_AGAIN}") from None
    if started.expires_at < service.clock():
        raise Invalid(f"This set-up was started over an hour ago. {_START_AGAIN}")
    try:
        client = GitHubClient(api_url_of(started.web_url), Credential())
        app = client.post(f"/app-manifests/{quote(code, safe='')}/conversions")
    except NotFound:
        raise Invalid(f"GitHub does not know this code, or it was used already. {_START_AGAIN}") from None
    store_app(service, started.web_url, app)
    return f"{app['html_url']}/installations/new"
