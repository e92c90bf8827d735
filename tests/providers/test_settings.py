import pytest

from okl.base.errors import Invalid
from okl.providers.settings import ModelSettings, check_model_settings, describe, model_settings


@pytest.mark.parametrize(
    ("settings", "phrase"),
    [
        ({"provider": "claude"}, "Claude Code, which sends them to Anthropic under your account"),
        ({"provider": "command", "command": "ask --fast"}, "the command `ask --fast`"),
        (
            {"provider": "openai", "model": "m", "url": "http://me:pw@localhost:1/v1"},
            "the model m at localhost",
        ),
        ({"provider": "anthropic", "model": "m"}, "the model m at api.anthropic.com"),
        ({"provider": "openai", "model": "m"}, "the model m at gateway.example"),
    ],
)
def test_a_description_names_who_receives_the_text(monkeypatch, settings, phrase):
    monkeypatch.delenv("ANTHROPIC_BASE_URL", raising=False)
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.example/v1")
    assert describe(ModelSettings(**settings)) == phrase


def test_an_agent_needs_no_other_setting(monkeypatch):
    monkeypatch.setenv("OKL_LLM_PROVIDER", "codex")
    check_model_settings(model_settings())
    assert model_settings().provider == "codex"


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("PROVIDER", "openai", "OKL_LLM_MODEL is missing"),
        ("PROVIDER", "command", "OKL_LLM_COMMAND is missing"),
        ("PROVIDER", "cursor", "OKL_LLM_PROVIDER is not valid"),
        ("MODEL", "large", "OKL_LLM_PROVIDER is missing: claude"),
    ],
)
def test_half_a_configuration_is_named(monkeypatch, name, value, named):
    monkeypatch.setenv(f"OKL_LLM_{name}", value)
    with pytest.raises(Invalid, match=named):
        check_model_settings(model_settings())
