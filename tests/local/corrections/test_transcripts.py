import json
from pathlib import Path

import pytest

from okl.local.corrections.notebook import Notebook
from tests.support.recorded import AGENTS, CORRECTION, plant_transcript

each_agent = pytest.mark.parametrize("agent", AGENTS)


def unread(checkout, notebook=None):
    return (notebook or Notebook()).unread(str(checkout.path))


def claude_says(checkout, *records):
    path = plant_transcript("claude", Path.home(), checkout.path)
    lines = (json.dumps({"cwd": str(checkout.path), **record}) for record in records)
    path.write_text("\n".join(lines) + "\n")
    return path


def person(content, **more):
    return {"type": "user", "message": {"content": content}, **more}


def agent_says(text):
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}


@each_agent
def test_of_a_real_transcript_only_the_persons_correction_is_taken(checkout, agent):
    plant_transcript(agent, Path.home(), checkout.path)
    [prompt] = unread(checkout)
    assert (prompt.text, prompt.agent_said, prompt.files) == (
        CORRECTION,
        "The export is added.",
        ("src/report.py",),
    )
    assert "L-2" in prompt.briefed


@each_agent
def test_another_checkouts_transcripts_are_left_alone(checkout, agent):
    for name in ("../work-two", "nested"):
        checkout.git("init", name)
        plant_transcript(agent, Path.home(), other := (checkout.path / name).resolve(), other.name)
    assert unread(checkout) == []
    (checkout.path / "src").mkdir()
    plant_transcript(agent, Path.home(), checkout.path / "src")
    assert len(unread(checkout)) == 1


@each_agent
def test_a_forked_or_damaged_transcript_adds_nothing(checkout, agent):
    plant_transcript(agent, Path.home(), checkout.path)
    with plant_transcript(agent, Path.home(), checkout.path, "fork").open("ab") as file:
        file.write(b'[]\n{"type": "user", "message": 3, "content": 4}\n\xff\xfe\n{"type": "us')
    assert len(unread(checkout)) == 1


def test_what_the_person_did_not_type_is_no_prompt(checkout):
    claude_says(
        checkout,
        agent_says("Done."),
        person("Always use tabs", isSidechain=True),
        person("Always use tabs", isCompactSummary=True),
        person("<bash-stdout>Always use tabs</bash-stdout>"),
        person([{"type": "tool_result", "content": "Always use tabs"}]),
        person("One question from okl, which keeps this project's lessons."),
        person(
            [{"type": "text", "text": "<ide_selection>x = 1"}, {"type": "text", "text": "Use spaces \ud83d"}]
        ),
    )
    assert [prompt.text for prompt in unread(checkout)] == ["Use spaces ?"]


def test_a_lesson_that_came_only_with_the_correction_had_not_been_briefed(checkout):
    def briefing(lesson):
        return {"type": "attachment", "attachment": {"content": [f"Rules:\n{lesson}: Use the logger"]}}

    said = agent_says("As L-1 says, I log.\nIt is done.")
    claude_says(checkout, briefing("L-1"), said, briefing("L-2"), person("No, use the logger"))
    [prompt] = unread(checkout)
    assert (prompt.briefed, prompt.agent_said) == ({"L-1"}, "It is done.")


def test_secrets_go_before_a_long_prompt_is_cut(checkout):
    secret = "ghp_" + "a1B2" * 9
    claude_says(checkout, agent_says(f"I used {secret}"), person(f"{'word ' * 117}{secret} {'log ' * 5000}"))
    [prompt] = unread(checkout)
    assert "a1B2" not in prompt.text + prompt.agent_said and len(prompt.text) < 1300


def test_a_transcript_that_grows_gives_only_its_new_prompts(checkout):
    records, notebook = [agent_says("Done."), person("Use the logger")], Notebook()
    claude_says(checkout, *records)
    notebook.read |= {prompt.key for prompt in unread(checkout, notebook)}
    assert unread(checkout, notebook) == []
    claude_says(checkout, *records, agent_says("Done."), person("Use pathlib"))
    assert [prompt.text for prompt in unread(checkout, notebook)] == ["Use pathlib"]
