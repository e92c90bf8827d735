"""Choose the reader, and say what it would be sent and at what cost."""

from msgspec.structs import replace

from okl.base.errors import Invalid, NotFound
from okl.cli.asking import agrees
from okl.cli.output import counted, say
from okl.local.client.http import Client
from okl.local.reader.choices import chosen_reader, remember_reader
from okl.providers.agents import AGENTS, installed_agents
from okl.providers.settings import ModelSettings, check_model_settings, describe, model_settings

# As measured in docs/figures.md, tidying included.
TOKENS_PER_THREAD = 500
_THREADS_WORTH_ASKING_AGAIN = 2000


class Readers:
    """`named` is what followed --with. A provider in the environment counts as named too."""

    def __init__(self, named: str | None, yes: bool) -> None:
        self._settings, self._yes = model_settings(), yes
        self.refused = named == "none"
        self._named = None if self.refused else named or self._settings.provider
        self._insisted = named is not None
        if self._named:
            self._reader(self._named)

    def propose(self, client: Client, repo: str, fetched: bool) -> ModelSettings | None:
        try:
            progress = client.get("/reader", repo=repo)
        except NotFound:
            progress = {"reader": None}
        if self.refused or (
            fetched and not (progress["unread"] or progress["untidy"] or progress["given_up"])
        ):
            return None
        if progress["reader"] and not self._insisted:
            say(f"The server has its own reader: {progress['reader']}.")
            return None
        installed = installed_agents()
        before = chosen_reader(repo)
        name = (
            self._named
            or (before if before and self._is_at_hand(before) else None)
            or (None if self._yes else next(iter(installed), None))
        )
        if name is None:
            say(_without_reader(installed))
            return None
        reader = self._reader(name)
        say(f"okl will send the review threads of {repo} to {describe(reader)}.")
        say(
            "They go with a few lines of code each, without logins or secrets. The reader gets no tools and no files."
        )
        say(
            _cost(progress["unread"])
            if fetched
            else f"That takes about {TOKENS_PER_THREAD} tokens a thread: half a million for a thousand threads."
        )
        if others := [each for each in installed if each != name and not self._named]:
            say(f"Also installed: {', '.join(others)}. Choose with --with.", "dim")
        return reader

    def agrees_to_a_large_job(self, client: Client, repo: str) -> bool:
        """The size of a history is known only once it has been fetched."""
        if unread := client.get("/reader", repo=repo)["unread"]:
            say(_cost(unread))
        return (
            self._yes
            or unread < _THREADS_WORTH_ASKING_AGAIN
            or agrees("Read them now? You can stop and go on later.")
        )

    def remember(self, repo: str, reader: ModelSettings) -> None:
        remember_reader(repo, str(reader.provider))

    def _is_at_hand(self, name: str) -> bool:
        try:
            self._reader(name)
        except Invalid:
            return False
        return True

    def _reader(self, name: str) -> ModelSettings:
        if name in AGENTS and name not in installed_agents():
            raise Invalid(f"{AGENTS[name].name} is not installed: there is no `{name}` on your PATH.")
        # A model that was set for another provider would mean nothing to this one.
        is_for_another = self._settings.provider not in (None, name)
        base = (
            ModelSettings(command=self._settings.command, timeout=self._settings.timeout)
            if is_for_another
            else self._settings
        )
        check_model_settings(reader := replace(base, provider=name))
        return reader


def _cost(threads: int) -> str:
    tokens = max(round(threads * TOKENS_PER_THREAD, -3), 1000)
    return f"Reading {counted(threads, 'thread')} takes about {tokens:,} tokens."


def _without_reader(installed: list[str]) -> str:
    remedy = (
        f"`--with {installed[0]}` has the rest read"
        if installed
        else "With Claude Code, Codex, Gemini CLI or Copilot CLI installed, okl has the rest read"
    )
    return f"No reader is in use, so okl keeps only what is plainly a rule. {remedy}."
