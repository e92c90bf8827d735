"""The steps of `okl review`."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout

from okl.base.errors import Invalid, OklError
from okl.cli.asking import agrees
from okl.cli.options import connect
from okl.cli.output import say
from okl.cli.servers import local_store
from okl.engine.review.values import Review, not_reviewed
from okl.local.client.config import Config
from okl.local.gate.changes import CheckoutChange
from okl.local.gate.review.reviewing import review_changes
from okl.local.gate.review.rules import committed_review_rules, rules_for_review
from okl.local.gate.review.switch import review_pushes
from okl.local.reader.choices import chosen_reader, remember_reader
from okl.local.reader.named import reader_named
from okl.providers.agents import installed_agents
from okl.providers.settings import ModelSettings, describe, model_settings

_WHAT_IS_SENT = "the changed lines, the lines around them and the rules, without secrets"


def reviewed(find_changes: Callable[[], list[CheckoutChange]], repo: str | None, named: str | None) -> Review:
    """A failure is part of the report, so that no format can show it as a clean change."""
    try:
        changes = find_changes()
        if not any(change.files for change in changes):
            return Review(notices=("There are no changes to review.",))
        config = Config(repo=repo)
        reader = _agreed_reader(config.repo, named)
        if (rules := committed_review_rules(config, changes)) is None:
            with local_store():
                rules = rules_for_review(connect(repo))
        print(f"okl review sends {_WHAT_IS_SENT}, to {describe(reader)}.", file=sys.stderr)
        return review_changes(changes, rules, reader)
    except OklError as error:
        return not_reviewed(str(error))


def switch_hook(on: bool, repo: str | None, named: str | None) -> None:
    repo = Config(repo=repo).repo
    reader = _agreed_reader(repo, named) if on else None
    review_pushes(repo, reader.provider if reader else None)
    if reader:
        say(f"For each push of {repo}, okl's pre-push hook will send {_WHAT_IS_SENT}, to {describe(reader)}.")
        say("`okl init` installs the hook. A review never stops a push.")
    else:
        say(f"Pushes of {repo} are not reviewed.")


def _agreed_reader(repo: str, named: str | None) -> ModelSettings:
    settings = model_settings()
    if name := named or settings.provider or chosen_reader(repo):
        return reader_named(name, settings)
    if (name := next(iter(installed_agents()), None)) and sys.stdin.isatty():
        reader = reader_named(name, settings)
        with redirect_stdout(sys.stderr):
            if agrees(f"okl will send {_WHAT_IS_SENT}, to {describe(reader)}. Go ahead?"):
                remember_reader(repo, name)
                return reader
    raise Invalid(
        f"No reader has been chosen, so nothing was sent. Name one, as in `--with {name or 'claude'}`."
    )
