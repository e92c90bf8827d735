"""Show the corrections that were found, and send the server the wording that the person accepts."""

import msgspec

from okl.base.errors import Conflict, Invalid, NotFound
from okl.cli.asking import agrees, answer_to
from okl.cli.output import counted, say
from okl.engine.corrections.question import Correction
from okl.engine.lessons.values import Draft
from okl.local.client.http import Client
from okl.local.corrections.notebook import Notebook, save_notebook


def put_to_the_person(client: Client, notebook: Notebook, yes: bool) -> None:
    """Whatever gets no answer waits for the next run."""
    points: dict[str, list[Correction]] = {}
    for correction in notebook.waiting:
        points.setdefault(correction.repeats or correction.draft.title, []).append(correction)
    role = client.get("/whoami")["role"]
    asking = not yes and role != "reader"
    for said in points.values():
        _show(said)
        if asking and (asking := _decide(client, said, role in ("maintainer", "admin"))):
            notebook.waiting = [each for each in notebook.waiting if each not in said]
            save_notebook(client.config.repo, notebook)
    if notebook.waiting:
        how = "with a token of the agent role" if role == "reader" else "without --yes" if yes else "again"
        left = counted(len(notebook.waiting), "correction")
        say(f"\nNot sent: {left}. To decide, run `okl learn --conversations` {how}.")
    elif not points:
        say("No correction waits for you.")


def _show(said: list[Correction]) -> None:
    first = said[0]
    say(f"\n{f'Repeats {first.repeats}' if first.repeats else 'New lesson'}: {first.draft.title}", "bold")
    if first.draft.body:
        say(f"  {first.draft.body}")
    if scope := ", ".join(filter(None, [*first.draft.paths, first.draft.language])):
        say(f"  Applies to: {scope}")
    for each in said:
        say(f'  You said: "{each.quote}"' + " The agent had been briefed on it." * each.was_briefed, "dim")


def _decide(client: Client, said: list[Correction], is_maintainer: bool) -> bool:
    """False once the input has ended."""
    draft, repeats = said[0].draft, said[0].repeats
    choices = ("y", "yes", "n", "no") if repeats else ("y", "yes", "n", "no", "e", "edit")
    question = "Count it? [y/n]" if repeats else "Propose it? [y/n, or e to edit]"
    while (answer := answer_to(question)) is not None and answer.lower() not in choices:
        pass
    if answer is None:
        return False
    if answer.lower().startswith("e"):
        if not (title := answer_to("The lesson, in one line:")):
            return title is not None and _decide(client, said, is_maintainer)
        draft = msgspec.structs.replace(draft, title=title, body="")
    try:
        if not answer.lower().startswith("n"):
            _send(client, draft, said, is_maintainer)
    except (Conflict, Invalid, NotFound) as error:  # the person may reword it, or drop it
        say(str(error), "red")
        return _decide(client, said, is_maintainer)
    return True


def _send(client: Client, draft: Draft, said: list[Correction], is_maintainer: bool) -> None:
    repo, lesson_id = client.config.repo, said[0].repeats
    receipts, is_new = [], lesson_id is None
    if is_new:
        receipts.append(
            client.post("/proposals/record", {"repo": repo, "lesson": msgspec.to_builtins(draft)})
        )
        lesson_id, said = receipts[0]["lesson_id"], said[1:]
    for each in said:
        repeat = {"repo": repo, "lesson_id": lesson_id, "occasion": each.key, "was_briefed": each.was_briefed}
        receipts.append(client.post("/proposals/repeat", repeat))
    say(receipts[-1]["message"])
    if (
        is_new
        and is_maintainer
        and receipts[0]["count"] == 1
        and agrees("Accept it now, for the whole team?")
    ):
        say(f"{lesson_id} is {client.post(f'/proposals/{lesson_id}/accept')['state']}.")
