"""`okl learn --conversations`: have the local reader find corrections, and put them to the person."""

from okl.base.errors import Invalid
from okl.cli.asking import agrees
from okl.cli.learning.choosing import Readers
from okl.cli.learning.corrections import put_to_the_person
from okl.cli.options import connect
from okl.cli.output import counted, say
from okl.cli.replaying import progress_bars
from okl.cli.servers import local_store
from okl.engine.corrections.prompts import Prompt
from okl.engine.corrections.question import KnownLesson, corrections_in, corrections_question
from okl.engine.reader.questions import BadAnswer
from okl.engine.reader.shortlist import shortlist
from okl.local.agents.places import wired_root
from okl.local.corrections.notebook import Notebook, open_notebook, save_notebook
from okl.providers.attempts import tokens_in
from okl.providers.exchange import ModelAway, TooSlow
from okl.providers.sending import send
from okl.providers.settings import ModelSettings, describe

_PROMPTS_IN_A_QUESTION, _LESSONS_IN_A_QUESTION = 80, 300
_MOST_FAILURES = 4  # in a row, each of which halves the question


def learn_from_conversations(named: str | None, yes: bool, repo: str | None) -> int:
    readers, client = Readers(named, yes), connect(repo)
    with local_store(may_create=True):
        if client.config.root is None:
            raise Invalid("Run `okl learn --conversations` in the checkout in which the agents worked.")
        repo = client.config.repo
        lessons = [KnownLesson(rule["id"], rule["title"]) for rule in client.get("/rulebook", repo=repo)]
        notebook, problem = open_notebook(repo), None
        if not (prompts := notebook.unread(wired_root(client.config.root) or client.config.root)):
            say("This checkout's conversations hold no new prompt that could be a correction.")
        elif reader := _agreed_reader(readers, notebook, lessons, prompts, yes):
            notebook.reader = reader.provider
            problem = _read(reader, repo, notebook, lessons, prompts)
        save_notebook(repo, notebook)
        put_to_the_person(client, notebook, yes)
    if problem:
        say(f"Reading stopped. {problem}", "red")
        say("What was read is kept. Run `okl learn --conversations` again to go on.")
    return 1 if problem else 0


def _agreed_reader(
    readers: Readers, notebook: Notebook, lessons: list[KnownLesson], prompts: list[Prompt], yes: bool
) -> ModelSettings | None:
    new = counted(len(prompts), "new prompt")
    if (reader := readers.choose(notebook.reader)) is None:
        say(
            f"Nothing was sent. Reading {new} needs a reader that you have named for conversations: `--with NAME`."
        )
        return None
    batches = (
        prompts[at : at + _PROMPTS_IN_A_QUESTION] for at in range(0, len(prompts), _PROMPTS_IN_A_QUESTION)
    )
    tokens = sum(
        tokens_in(corrections_question(lessons[:_LESSONS_IN_A_QUESTION], batch)) for batch in batches
    )
    say(f"okl will send {new} of yours, from this checkout's conversations, to {describe(reader)}.")
    say("Each goes with the agent's last few lines and the names of its files, without secrets.")
    say(
        f"That takes about {max(round(tokens, -3), 1000):,} tokens. The okl server gets only wording that you accept."
    )
    if yes or agrees("Go ahead?"):
        return reader
    say("Nothing was sent.")
    return None


def _read(
    reader: ModelSettings, repo: str, notebook: Notebook, lessons: list[KnownLesson], prompts: list[Prompt]
) -> str | None:
    """Returns why it stopped, if it could not finish."""
    failures = 0
    with progress_bars() as bars:
        bar = bars.add_task("Reading prompts", total=len(prompts))
        while prompts:
            batch = prompts[: max(min(len(prompts), _PROMPTS_IN_A_QUESTION) >> failures, 1)]
            listed = _listed(lessons, notebook, batch)
            try:
                answer = send(reader, corrections_question(listed, batch))
                notebook.waiting += corrections_in(answer.text, listed, batch)
            except (BadAnswer, TooSlow) as error:
                if (failures := failures + 1) == _MOST_FAILURES:
                    return str(error)
                continue
            except ModelAway as error:
                return str(error)
            notebook.read |= {prompt.key for prompt in batch}
            save_notebook(repo, notebook)
            prompts, failures = prompts[len(batch) :], 0
            bars.advance(bar, len(batch))
    return None


def _listed(lessons: list[KnownLesson], notebook: Notebook, batch: list[Prompt]) -> list[KnownLesson]:
    """With the points that earlier batches found, so that each is put to the person once."""
    found = dict.fromkeys(each.draft.title for each in notebook.waiting if each.repeats is None)
    known = [*lessons, *(KnownLesson("", title) for title in found)]
    titles, texts = [lesson.title for lesson in known], [prompt.text for prompt in batch]
    return [known[at] for at in shortlist(titles, texts, _LESSONS_IN_A_QUESTION)]
