"""Send one question to the configured provider. The model gets no tools, and nothing is retried here."""

import asyncio
import json
import os
import shlex
import subprocess
from typing import TYPE_CHECKING, Any, NamedTuple

from okl.base.errors import Unavailable
from okl.providers.settings import ModelSettings

if TYPE_CHECKING:
    from pydantic_ai.models import Model

LONGEST_ANSWER_TOKENS = 3000


class ModelAway(Unavailable):
    """It is not configured, did not answer, or has used up the day's tokens."""

    def __init__(self, message: str, may_have_cost: bool = False) -> None:
        super().__init__(message)
        self.may_have_cost = may_have_cost


class BadAnswer(Unavailable):
    """It answered, but not in the form asked for."""


class Refused(BadAnswer):
    """It would not take the question. A shorter one may do."""


class Question(NamedTuple):
    instructions: str
    data: str  # JSON
    schema: dict[str, Any]


class Reply(NamedTuple):
    text: str
    tokens: int | None = None


def send(settings: ModelSettings, question: Question) -> Reply:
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
        done = subprocess.run(
            shlex.split(settings.command),
            input=json.dumps(request).encode(),
            stdout=subprocess.PIPE,
            timeout=settings.timeout,
            check=True,
            env={name: value for name, value in os.environ.items() if not name.startswith("OKL_")},
        )
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        raise ModelAway(f"OKL_LLM_COMMAND failed: {type(error).__name__}.", may_have_cost=True) from None
    return Reply(done.stdout.decode(errors="replace"))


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
        raise ModelAway("The language model did not answer in time.", may_have_cost=True) from None
    except ModelAPIError as error:
        if getattr(error, "status_code", None) in (400, 413, 422):  # such as too long for its context
            raise Refused(f"The language model refused the question: {str(error)[:200]}.") from None
        raise ModelAway(f"The language model did not answer: {str(error)[:200]}.") from None
    except UnexpectedModelBehavior as error:
        raise BadAnswer(f"The language model's answer is not usable: {error.message}.") from None
    return Reply(json.dumps(result.output), result.usage.total_tokens or None)


def _model(settings: ModelSettings) -> tuple["Model", Any]:
    # Local servers want no key, but the clients insist on one, and would otherwise look for the user's own.
    options: dict[str, Any] = {
        "base_url": settings.url,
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
