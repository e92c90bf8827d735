"""Choose the reader, and say what it would be sent and at what cost."""

from okl.base.errors import NotFound
from okl.cli.asking import agrees
from okl.cli.output import counted, say
from okl.local.checkup.checkout import commit_to_check
from okl.local.client.http import Client
from okl.local.reader.choices import chosen_reader, remember_reader
from okl.local.reader.named import is_at_hand, reader_named
from okl.providers.agents import installed_agents
from okl.providers.settings import ModelSettings, describe, model_settings

# As measured in docs/figures.md, with checking the lessons and writing detectors.
TOKENS_PER_THREAD = 650
_THREADS_WORTH_ASKING_AGAIN = 2000
_EXCERPTS = (
    "To check the lessons, excerpts of the repository's committed files go to the reader too: "
    "contributor docs, lint configuration, and lines of code that name what a lesson cites. "
    "To test its detectors, so do the lines that they match in merged commits, with three lines around each."
)


class Readers:
    """`named` is what followed --with. A provider in the environment counts as named too."""

    def __init__(self, named: str | None, yes: bool) -> None:
        self._settings, self._yes = model_settings(), yes
        self.refused = named == "none"
        self._named = None if self.refused else named or self._settings.provider
        self.leaves_it_to_the_server = named is None
        if self._named:
            reader_named(self._named, self._settings)

    def propose(self, client: Client, repo: str, fetched: bool) -> ModelSettings | None:
        try:
            progress = client.get("/reader", repo=repo)
        except NotFound:
            progress = {"reader": None}
        waits = any(progress.get(each) for each in ("unread", "untidy", "unchecked", "undrafted", "given_up"))
        if self.refused or (fetched and not waits and not commit_to_check(client.config)):
            return None
        if progress["reader"] and self.leaves_it_to_the_server:
            say(f"The server has its own reader: {progress['reader']}.")
            say(_EXCERPTS)
            return None
        installed = installed_agents()
        if (reader := self.choose(chosen_reader(repo))) is None:
            say(_without_reader(installed))
            return None
        say(f"okl will send the review threads of {repo} to {describe(reader)}.")
        say("They go with a few lines of code each, without logins or secrets. The reader gets no tools.")
        say(_EXCERPTS)
        if not fetched:
            say(f"That takes about {TOKENS_PER_THREAD} tokens a thread.")
        elif progress["unread"]:
            say(_cost(progress["unread"]))
        if others := [each for each in installed if each != reader.provider and not self._named]:
            say(f"Also installed: {', '.join(others)}. Choose with --with.", "dim")
        return reader

    def choose(self, before: str | None) -> ModelSettings | None:
        """`before` is the one that the user has agreed to for this kind of text."""
        name = (
            self._named
            or (before if before and is_at_hand(before, self._settings) else None)
            or (None if self._yes else next(iter(installed_agents()), None))
        )
        return None if self.refused or name is None else reader_named(name, self._settings)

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
