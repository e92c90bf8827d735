"""Send one question to the configured provider. The model gets no tools, and nothing is retried here."""

import asyncio
import json
import shlex
import subprocess
from typing import TYPE_CHECKING, Any

from okl.engine.reader.questions import BadAnswer, Question
from okl.providers import process
from okl.providers.agents import AGENTS
from okl.providers.agents.room import ask_agent
from okl.providers.answers import cause
from okl.providers.exchange import ModelAway, Refused, Reply, TooSlow
from okl.providers.settings import ModelSettings, server_url

if TYPE_CHECKING:
    from pydantic_ai.models import Model

LONGEST_ANSWER_TOKENS = 16_000


def send(settings: ModelSettings, question: Question) -> Reply:
    """Raises ModelAway or BadAnswer. Several threads may call it at once."""
    if settings.provider is None:
        raise ModelAway("No reader is configured. docs/readers.md says how to add one.")
    if settings.provider in AGENTS:
        return ask_agent(AGENTS[settings.provider], question, settings.model, settings.timeout)
    if settings.provider == "command":
        return _run_command(settings, question)
    return asyncio.run(_call_server(settings, question))


def _run_command(settings: ModelSettings, question: Question) -> Reply:
    request = {
        "instructions": question.instructions,
        "data": json.loads(question.data),
        "schema": question.schema,
    }
    try:
        command = shlex.split(settings.command)
        if not command:
            raise ValueError("it is empty")
        done = process.run(command, json.dumps(request), process.environment_without(), settings.timeout)
    except subprocess.TimeoutExpired:
        raise TooSlow(f"OKL_LLM_COMMAND did not answer in {settings.timeout:g} seconds.") from None
    except (OSError, ValueError) as error:
        raise ModelAway(f"OKL_LLM_COMMAND could not be run: {cause(str(error))}") from None
    if done.status:
        message = f"OKL_LLM_COMMAND failed with status {done.status}: {cause(done.errors)}"
        raise ModelAway(message, may_have_cost=True)
    return Reply(done.output)


async def _call_server(settings: ModelSettings, question: Question) -> Reply:
    from pydantic_ai import Agent, NativeOutput, PromptedOutput, StructuredDict
    from pydantic_ai.exceptions import ModelAPIError, UnexpectedModelBehavior

    shape = StructuredDict(question.schema)
    # Only some of Anthropic's models take a schema as a constraint, and all take it in the prompt.
    output = PromptedOutput(shape) if settings.provider == "anthropic" else NativeOutput(shape)
    model, client = _model(settings)
    agent = Agent(model, output_type=output, instructions=question.instructions, retries=0)
    try:
        async with client, asyncio.timeout(settings.timeout):
            result = await agent.run(question.data, model_settings={"max_tokens": LONGEST_ANSWER_TOKENS})
    except TimeoutError:
        raise TooSlow(f"The language model did not answer in {settings.timeout:g} seconds.") from None
    except ModelAPIError as error:
        if getattr(error, "status_code", None) in (400, 413, 422):  # such as too long for its context
            raise Refused(f"The language model refused the question: {cause(str(error))}") from None
        raise ModelAway(f"The language model did not answer: {cause(str(error))}") from None
    except UnexpectedModelBehavior as error:
        raise BadAnswer(f"The language model's answer is not usable: {error.message}.") from None
    return Reply(json.dumps(result.output), result.usage.total_tokens or None)


def _model(settings: ModelSettings) -> tuple["Model", Any]:
    # Local servers want no key, but the clients insist on one, and would otherwise look for the user's own.
    options: dict[str, Any] = {
        "base_url": server_url(settings),
        "api_key": settings.api_key or "none",
        "max_retries": 0,
    }
    if settings.provider == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        anthropic = AsyncAnthropic(**options)
        return AnthropicModel(
            settings.model, provider=AnthropicProvider(anthropic_client=anthropic)
        ), anthropic
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    openai = AsyncOpenAI(**options)
    return OpenAIChatModel(settings.model, provider=OpenAIProvider(openai_client=openai)), openai
