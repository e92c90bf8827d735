"""The `OKL_LLM_*` settings."""

import os
from importlib.util import find_spec
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from okl.base.environment import from_environment
from okl.base.errors import Invalid
from okl.base.text.sanitise import clean_code
from okl.providers.agents import AGENTS

_DEFAULT_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}


class ModelSettings(Struct, frozen=True, kw_only=True):
    provider: Literal["openai", "anthropic", "command", "claude", "codex", "gemini", "copilot"] | None = None
    model: str = ""
    url: Annotated[str, Meta(pattern=r"^https?://")] | None = None
    api_key: str = ""
    command: str = ""
    daily_tokens: Annotated[int, Meta(ge=0)] = 1_000_000
    timeout: Annotated[float, Meta(gt=0, le=600)] = 600

    def __repr__(self) -> str:
        return f"ModelSettings(provider={self.provider!r}, model={self.model!r})"  # without the key


def model_settings() -> ModelSettings:
    return from_environment(ModelSettings, "OKL_LLM_")


def has_model() -> bool:
    return model_settings().provider is not None


def server_url(settings: ModelSettings) -> str:
    """As the vendors' clients choose it, so that `describe` names the host that is really called."""
    provider = str(settings.provider)
    return settings.url or os.environ.get(f"{provider.upper()}_BASE_URL") or _DEFAULT_URLS[provider]


def describe(settings: ModelSettings) -> str:
    """Who receives the threads, to end the sentence "okl will send them to ..."."""
    if settings.provider is None:
        return "no one"
    if agent := AGENTS.get(settings.provider):
        return f"{agent.name}, which sends them to {agent.vendor} under your account"
    if settings.provider == "command":
        return f"the command `{clean_code(settings.command)}`"
    return f"the model {settings.model} at {urlsplit(server_url(settings)).hostname}"


def check_model_settings(settings: ModelSettings) -> None:
    """An agent needs no other setting. Whether it is installed shows when it is asked, perhaps on a worker."""
    if settings.provider is None:
        if settings.model or settings.command or settings.url:
            choices = ", ".join([*AGENTS, *_DEFAULT_URLS])
            raise Invalid(f"The setting OKL_LLM_PROVIDER is missing: {choices} or command.")
    elif settings.provider == "command" and not settings.command:
        raise Invalid("The setting OKL_LLM_COMMAND is missing.")
    elif settings.provider in _DEFAULT_URLS:
        if not settings.model:
            raise Invalid("The setting OKL_LLM_MODEL is missing.")
        if find_spec("pydantic_ai") is None:
            raise Invalid("OKL_LLM_PROVIDER is set: install okl with its `llm` extra.")
