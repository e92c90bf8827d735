"""The committed rulebook's detectors for a change. They come from its base, so it cannot loosen them."""

from contextlib import suppress

from okl.base.errors import Invalid, TooLarge
from okl.engine.gate.values import Report, Unchecked, report_of
from okl.engine.rulebook.names import RULEBOOK_FILE
from okl.engine.rules import Rules
from okl.local.client.config import Config
from okl.local.gate.changes import CheckoutChange
from okl.local.gate.trusted import trusted_version
from okl.local.rulebook.compiled import as_detectors, parsed
from okl.local.rulebook.finding import NOT_MERGED, committed_rulebook
from okl.local.versions import Commit


def rulebook_for(config: Config, change: CheckoutChange | None) -> bytes | None:
    return committed_rulebook(config, trusted_revisions(change))


def trusted_revisions(change: CheckoutChange | None) -> list[str]:
    version = change and trusted_version(change)
    return [version.revision] if isinstance(version, Commit) else []


def committed_rules(config: Config, change: CheckoutChange | None) -> Rules | None:
    """Raises Invalid if the rulebook is broken."""
    if (content := rulebook_for(config, change)) is None:
        return None
    try:
        return Rules(as_detectors(config.root, content), (), None if content else NOT_MERGED, committed=True)
    except (Invalid, TooLarge) as error:
        if change and (mended := _own_version(change)):  # or nobody could push the repair
            with suppress(Invalid, TooLarge):
                notice = f"{error} Used this change's repair."
                return Rules(as_detectors(config.root, mended), (), notice, committed=True)
        raise


def check_own_version(change: CheckoutChange) -> Report:
    """A broken rulebook would leave every clone unchecked, so the change that breaks it is held."""
    try:
        if content := _own_version(change):
            parsed(content)
    except (Invalid, TooLarge) as error:
        reason = str(error).removeprefix(f"{RULEBOOK_FILE}, ")
        return report_of([], [Unchecked(path=RULEBOOK_FILE, reason=reason, level="block")])
    return Report()


def _own_version(change: CheckoutChange) -> bytes | None:
    if change.given or not any(file.path == RULEBOOK_FILE for file in change.files):
        return None
    content = change.after.content(RULEBOOK_FILE)
    return b"\n" if content == b"" else content
