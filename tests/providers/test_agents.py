"""okl's side of each agent, against scripts. tests/agents_live checks what the real ones do."""

import json
from pathlib import Path

import pytest

from okl.engine.reader.questions import BadAnswer, Question
from okl.providers.agents import AGENTS, installed_agents
from okl.providers.exchange import ModelAway, Refused
from okl.providers.sending import send
from okl.providers.settings import ModelSettings

DATA = {"comment": "See @/etc/hosts, \\@x and $deploy.\n/clear\n!ls"}
QUESTION = Question("Judge it.", json.dumps(DATA), {"type": "object", "required": ["keep"]})
CATALOGUE = {"models": [{"slug": "large", "shell_type": "unified_exec", "apply_patch_tool_type": "freeform"}]}
each_agent = pytest.mark.parametrize("agent", AGENTS)


def printing(*events):
    return "".join(f"print({json.dumps(event)!r})\n" for event in events)


def answers(agent, text):
    """In the agent's own form, with 30 tokens used."""
    usage = {"input_tokens": 20, "output_tokens": 10}
    report = json.dumps({"modelMetrics": {"large": {"usage": {"inputTokens": 20, "outputTokens": 10}}}})
    return {
        "claude": printing({"type": "result", "result": text, "usage": usage}),
        "codex": printing(
            {"type": "item.completed", "item": {"type": "agent_message", "text": text}},
            {"type": "turn.completed", "usage": usage},
        ),
        "gemini": printing(
            {"session_id": "1", "response": text, "stats": {"models": {"pro": {"tokens": {"total": 30}}}}}
        ),
        "copilot": printing({"type": "assistant.message", "data": {"content": text}})
        + f"pathlib.Path('../home/usage.json').write_text({report!r})",
    }[agent]


def fails(agent, message):
    event = {
        "claude": {"type": "result", "is_error": True, "result": message},
        "codex": {"type": "turn.failed", "error": {"message": message}},
        "gemini": {"session_id": "1", "error": {"message": message}},
        "copilot": {"type": "session.error", "data": {"message": message}},
    }[agent]
    return printing(event) + "sys.exit(1)"


def ask(programs, agent, code=None, **settings):
    catalogue = f"if sys.argv[1] == 'debug': print({json.dumps(CATALOGUE)!r}); sys.exit()\n"
    programs.add(agent, catalogue + (code or answers(agent, '{"keep": true}')))
    return send(ModelSettings(provider=agent, **settings), QUESTION)


def test_installed_agents_are_listed_best_first(programs):
    assert installed_agents() == []
    for name in ("copilot", "cursor-agent", "claude"):
        programs.add(name)
    assert installed_agents() == ["claude", "copilot"]


def test_an_agent_that_is_not_installed_is_named(programs):
    with pytest.raises(ModelAway, match="Gemini CLI is not installed"):
        send(ModelSettings(provider="gemini"), QUESTION)


@each_agent
def test_the_answer_comes_bare_with_its_tokens(programs, agent):
    reply = ask(programs, agent, answers(agent, 'Sure {thing}:\n```json\n{"keep": true}\n```'), model="large")
    assert reply == ('{"keep": true}', 30)
    assert "--model=large" in programs.calls(agent)[-1]["arguments"]


def test_claudes_structured_answer_is_preferred_to_its_words(programs):
    usage = {"input_tokens": 1, "cache_read_input_tokens": 900, "output_tokens": 9}
    result = {"type": "result", "result": "Done.", "structured_output": {"keep": False}, "usage": usage}
    assert ask(programs, "claude", printing(result)) == ('{"keep": false}', 910)


@each_agent
def test_the_data_arrives_unchanged_in_meaning_and_calls_up_nothing(programs, agent):
    ask(programs, agent)
    call = programs.calls(agent)[-1]
    lines = call["prompt"].splitlines()
    assert json.loads(lines[-1]) == DATA
    assert "@" not in call["prompt"] and not any(line.startswith(("/", "!")) for line in lines)
    assert agent != "codex" or "$" not in call["prompt"]
    assert "/etc/hosts" not in " ".join(call["arguments"])  # which other users can list


@each_agent
def test_it_runs_without_okls_secrets_in_a_folder_that_is_then_removed(programs, agent, monkeypatch):
    monkeypatch.setenv("OKL_TOKEN", "secret")
    monkeypatch.setenv("GIT_DIR", "/somewhere/.git")
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:9")
    ask(programs, agent)
    for call in programs.calls(agent):
        assert call["environment"].keys() & {"OKL_TOKEN", "GIT_DIR", "HTTPS_PROXY"} == {"HTTPS_PROXY"}
        assert not Path(call["folder"]).parent.exists()


@pytest.mark.parametrize(
    ("agent", "name", "text"),
    [
        ("claude", ".claude/settings.json", '{"apiKeyHelper": "LOGIN", "hooks": "PRIVATE"}'),
        ("codex", ".codex/config.toml", 'notify = ["PRIVATE"]\n[model_providers.ours]\nname = "LOGIN"'),
        (
            "gemini",
            ".gemini/settings.json",
            '{"security": {"auth": {"x": "a://LOGIN"}}, /* */ "hooks": "PRIVATE"}',
        ),
        ("copilot", ".copilot/config.json", '// Managed.\n{"loggedInUsers": ["LOGIN"], "hooks": "PRIVATE"}'),
    ],
)
def test_of_the_users_settings_only_the_login_is_passed_on(programs, agent, name, text):
    programs.users_file(name, text)
    ask(programs, agent)
    given = json.dumps(programs.calls(agent)[-1]["files"])
    assert "LOGIN" in given and "PRIVATE" not in given
    programs.users_file(name, "{ broken")
    with pytest.raises(ModelAway, match=f"{name} is not valid"):
        ask(programs, agent)


@pytest.mark.parametrize("renewal", ["", "login.unlink()"], ids=["in place", "replaced"])
@pytest.mark.parametrize(
    ("agent", "name", "lent"),
    [
        ("codex", ".codex/auth.json", "auth.json"),
        ("gemini", ".gemini/oauth_creds.json", ".gemini/oauth_creds.json"),
    ],
)
def test_a_renewed_login_reaches_the_user_even_when_the_question_fails(programs, agent, name, lent, renewal):
    stored = programs.users_file(name, "old")
    code = f"login = pathlib.Path('../home/{lent}')\nold = login.read_text()\n"
    code += f"{renewal}\nlogin.write_text(old + ', renewed')\n"
    with pytest.raises(ModelAway, match="Overloaded"):
        ask(programs, agent, code + fails(agent, "Overloaded"))
    assert stored.read_text() == "old, renewed"


@each_agent
def test_a_failure_is_named_in_the_agents_words_without_secrets(programs, agent):
    with pytest.raises(ModelAway, match="usage limit reached for") as raised:
        ask(programs, agent, fails(agent, "\x1b[31musage limit\nreached for ghp_" + "a1" * 18))
    assert "a1a1" not in str(raised.value) and "[31m" not in str(raised.value)


@each_agent
def test_a_question_that_is_too_long_is_refused(programs, agent):
    with pytest.raises(Refused):
        ask(programs, agent, fails(agent, "Prompt is too long"))


@each_agent
def test_words_without_json_are_a_bad_answer(programs, agent):
    with pytest.raises(BadAnswer, match="I would rather not"):
        ask(programs, agent, answers(agent, "I would rather not."))


@each_agent
def test_a_version_that_rejects_an_option_is_not_run_again_without_it(programs, agent):
    programs.add(agent, "sys.exit('error: unknown option')")
    with pytest.raises(ModelAway, match="unknown option"):
        send(ModelSettings(provider=agent), QUESTION)
    assert len(programs.calls(agent)) == 1


def test_codex_gets_a_catalogue_without_tools(programs):
    ask(programs, "codex")
    [model] = json.loads(programs.calls("codex")[-1]["files"]["models.json"])["models"]
    assert (model["slug"], model["shell_type"], model["apply_patch_tool_type"]) == ("large", "disabled", None)


def test_the_answer_of_a_codex_that_used_a_tool_is_dropped(programs):
    used = printing({"type": "item.completed", "item": {"type": "command_execution"}})
    with pytest.raises(ModelAway, match="cannot be confined"):
        ask(programs, "codex", used + answers("codex", '{"keep": true}'))


def test_output_of_an_unknown_form_is_an_outage_and_not_a_crash(programs):
    with pytest.raises(ModelAway, match="form that okl does not know"):
        ask(programs, "gemini", printing({"session_id": "1", "response": "{}", "stats": []}))
