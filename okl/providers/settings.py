"""The `OKL_LLM_*` settings."""

from importlib.util import find_spec
from typing import Annotated, Literal

from msgspec import Meta, Struct

from okl.base.environment import from_environment
from okl.base.errors import Invalid


class ModelSettings(Struct, frozen=True, kw_only=True):
    provider: Literal["openai", "anthropic", "command"] | None = None
    model: str = ""
    url: Annotated[str, Meta(pattern=r"^https?://")] | None = None
    api_key: str = ""
    command: str = ""
    daily_tokens: Annotated[int, Meta(ge=0)] = 1_000_000
    timeout: Annotated[float, Meta(gt=0, le=600)] = 120

    def __repr__(self) -> str:
        return f"ModelSettings(provider={self.provider!r}, model={self.model!r})"  # without the key


def model_settings() -> ModelSettings:
    return from_environment(ModelSettings, "OKL_LLM_")


def has_model() -> bool:
    return model_settings().provider is not None


def check_model_settings() -> None:
    settings = model_settings()
    if settings.provider is None:
        if settings.model or settings.command or settings.url:
            raise Invalid("The setting OKL_LLM_PROVIDER is missing: openai, anthropic or command.")
    elif not getattr(settings, needed := "command" if settings.provider == "command" else "model"):
        raise Invalid(f"The setting OKL_LLM_{needed.upper()} is missing.")
    elif settings.provider != "command" and find_spec("pydantic_ai") is None:
        raise Invalid("OKL_LLM_PROVIDER is set: install okl with its `llm` extra.")
