"""The user's own coding agents, confined so that they only answer. docs/readers.md says how."""

from shutil import which

from okl.providers.agents.claude import CLAUDE
from okl.providers.agents.codex import CODEX
from okl.providers.agents.copilot import COPILOT
from okl.providers.agents.gemini import GEMINI

# Best first: the first two can be held to a schema, and Copilot keeps a system prompt of its own.
AGENTS = {agent.program: agent for agent in (CLAUDE, CODEX, GEMINI, COPILOT)}


def installed_agents() -> list[str]:
    return [program for program in AGENTS if which(program)]
