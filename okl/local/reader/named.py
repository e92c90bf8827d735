"""From a reader's name to its settings."""

from msgspec.structs import replace

from okl.base.errors import Invalid
from okl.providers.agents import AGENTS, installed_agents
from okl.providers.settings import ModelSettings, check_model_settings


def reader_named(name: str, settings: ModelSettings) -> ModelSettings:
    """Raises Invalid if it is not installed, or lacks a setting."""
    if name in AGENTS and name not in installed_agents():
        raise Invalid(f"{AGENTS[name].name} is not installed: there is no `{name}` on your PATH.")
    if settings.provider not in (None, name):  # a model that was set for another would mean nothing to it
        settings = ModelSettings(command=settings.command, timeout=settings.timeout)
    check_model_settings(reader := replace(settings, provider=name))
    return reader


def is_at_hand(name: str, settings: ModelSettings) -> bool:
    try:
        reader_named(name, settings)
    except Invalid:
        return False
    return True
