"""Which version's rulebook and settings judge a change. Never its own, nor those of its branch."""

from contextlib import suppress

from msgspec.structs import replace

from okl.base.errors import Invalid
from okl.engine.gate.settings import SETTINGS_FILE, GateSettings, gate_settings
from okl.local.client.config import Config
from okl.local.gate.changes import CheckoutChange, default_branch
from okl.local.versions import Commit, Version


def trusted_version(change: CheckoutChange) -> Version:
    """A range's base, or else the default branch. A bare diff and a project's first push have only their own."""
    root, base = change.after.root, next(iter(change.bases), None)
    is_range = isinstance(change.after, Commit) and change.ref is None
    default = None if is_range or change.given or change.audit else default_branch(root)
    if default and default.startswith("refs/heads/") and change.is_partly_in(default):
        default = None
    return Commit(root, revision) if (revision := default or base) else change.after


def settings_for(change: CheckoutChange) -> GateSettings:
    own = own_settings(change)
    if not (own.exclude or any(file.path == SETTINGS_FILE for file in change.files)):
        return own  # it loosens nothing, and most pushes are spared asking git
    with suppress(Invalid):  # or nobody could push the repair
        return replace(own, exclude=gate_settings(trusted_version(change).text(SETTINGS_FILE)).exclude)
    return replace(own, exclude=())


def own_settings(change: CheckoutChange) -> GateSettings:
    return gate_settings(change.after.text(SETTINGS_FILE))


def repo_before(config: Config, change: CheckoutChange) -> str | None:
    """The repository that the trusted settings name, where the checkout's own name another."""
    import tomllib

    with suppress(tomllib.TOMLDecodeError):
        named = tomllib.loads(trusted_version(change).text(SETTINGS_FILE) or "").get("repo")
        if isinstance(named, str) and named != config.repo == config.table.get("repo"):
            return named
    return None
