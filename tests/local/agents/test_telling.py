import pytest

from tests.local.agents.test_hooks import TASK, context, write


@pytest.fixture
def folder_rule(wired):
    wired.commit({"migrations/0001.sql": "SELECT 1;\n"})
    return wired.record("Every step has a way back", paths=["migrations/"])


def test_a_conversation_starts_with_the_general_rules_and_a_card_follows_when_one_applies(
    wired, hook, folder_rule
):
    wired.record("Round money once", body="Rounding each line loses cents.")
    opening = context(hook("claude", "SessionStart", source="startup"))
    assert f"- {wired.lesson}: " in opening and ": Round money once" in opening
    assert folder_rule not in opening
    assert hook("claude", "UserPromptSubmit", prompt="thanks") == {}
    assert "loses cents" in context(hook("claude", "UserPromptSubmit", prompt="round the money on each line"))
    assert hook("claude", "UserPromptSubmit", prompt="round the money on each line") == {}


@pytest.mark.parametrize(
    ("host", "name", "event"),
    [
        ("claude", "UserPromptSubmit", {"prompt": "please add migrations/0002.sql."}),
        ("gemini", "BeforeAgent", {"prompt": "put it under `migrations/`"}),
        (
            "codex",
            "PostToolUse",
            {"tool_name": "Bash", "tool_input": {"command": "cat ./migrations/0001.sql"}},
        ),
        ("claude", "PostToolUse", {"tool_name": "Bash", "tool_input": {"command": "ls -la migrations"}}),
        ("claude", "PreToolUse", write("migrations/0003.sql", "SELECT 3;\n")),
    ],
)
def test_a_folders_rules_come_at_the_first_sign_of_work_there_and_once(hook, folder_rule, host, name, event):
    assert folder_rule in context(hook(host, name, **event))
    assert hook("claude", "PreToolUse", **write("migrations/0002.sql", "SELECT 2;\n")) == {}
    hook("claude", "SessionStart", source="compact")
    assert folder_rule in context(hook(host, name, **event))


def test_a_new_task_is_not_briefed_on_leftover_edits(wired, hook, folder_rule):
    wired.write("migrations/0002.sql", "DROP TABLE orders;\n")
    assert hook("claude", "UserPromptSubmit", prompt="rename the logo") == {}
    assert folder_rule not in context(hook("claude", "UserPromptSubmit", prompt=TASK))
