"""What one record of each agent's transcript says. A record of any other shape says nothing."""

from collections.abc import Callable
from typing import Any, NamedTuple

from okl.local.agents.hosts import CLAUDE, CODEX, COPILOT, GEMINI, Host

# Claude Code files these as prompts: commands, their output, and its own notes.
_NOT_TYPED = (
    "<command-",
    "<local-command-",
    "<bash-",
    "<task-notification",
    "<system-",
    "<ide_",
    "[Request interr",
)


class Entry(NamedTuple):
    """`agent` is "" for a step with no words, and None for what is not the agent's."""

    person: str = ""
    agent: str | None = None
    calls: object = None  # the tool calls, in whatever shape
    folder: str = ""
    is_subagents: bool = False  # and so is the whole transcript, whose prompts an agent wrote


def _claude(record: Any) -> Entry:
    match record:
        case {"isSidechain": True} | {"isMeta": True} | {"isCompactSummary": True}:
            return Entry()
        case {"origin": {"kind": kind}} if kind != "human":
            return Entry()
        case {"type": "user", "message": {"content": content}, "cwd": str(folder)}:
            return Entry(person=_typed(content), folder=folder)
        case {"attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": content}}:
            return Entry(person=_typed(content))  # while the agent was at work
        case {"type": "assistant", "message": {"content": content}}:
            return Entry(agent="\n".join(_texts(content)), calls=content)
    return Entry()


def _codex(record: Any) -> Entry:
    match record:
        case {"type": "session_meta", "payload": {"cwd": str(folder), **more}}:
            return Entry(folder=folder, is_subagents=isinstance(more.get("source"), dict))
        case {"type": "event_msg", "payload": {"item": {"type": "UserMessage", "content": content}}}:
            return Entry(person="\n".join(_texts(content)))
        case {"type": "event_msg", "payload": {"type": "user_message", "message": str(text)}}:
            return Entry(person=text)
        case {"type": "response_item", "payload": {"role": "assistant", "content": content}}:
            return Entry(agent="\n".join(_texts(content)))
        case {"type": "response_item", "payload": {"type": "custom_tool_call" | "function_call", **call}}:
            return Entry(agent="", calls=call)
    return Entry()


def _gemini(record: Any) -> Entry:
    match record:
        case {"sessionId": _, "kind": kind}:
            return Entry(is_subagents=kind != "main")
        case {"type": "user", "content": content}:
            # What follows the first part is the text of files that the prompt named.
            text = next(iter(_texts(record.get("displayContent") or content)), "")
            is_its_own = text.startswith(("<session_context>", "System: ")) or "<state_snapshot>" in text
            return Entry(person="" if is_its_own else text)
        case {"type": "gemini", "content": content}:
            return Entry(agent="\n".join(_texts(content)), calls=record.get("toolCalls"))
    return Entry()


def _copilot(record: Any) -> Entry:
    match record:
        case {"agentId": str()} | {"data": {"parentToolCallId": str()}}:  # a subagent's
            return Entry()
        case {"type": "session.start" | "session.resume", "data": {"context": {"cwd": str(folder)}}}:
            return Entry(folder=folder)
        case {"type": "user.message", "data": {"content": str(text), **more}}:
            return Entry(person=text if more.get("source") in (None, "user") else "")
        case {"type": "assistant.message", "data": {"content": str(text), **more}}:
            return Entry(agent=text, calls=more.get("toolRequests"))
    return Entry()


def _typed(content: object) -> str:
    return "\n".join(text for text in _texts(content) if not text.lstrip().startswith(_NOT_TYPED))


def _texts(content: object) -> list[str]:
    parts: list[Any] = content if isinstance(content, list) else [{"text": content}]
    return [part["text"] for part in parts if isinstance(part, dict) and isinstance(part.get("text"), str)]


FORMATS: dict[Host, Callable[[Any], Entry]] = {
    CLAUDE: _claude,
    CODEX: _codex,
    GEMINI: _gemini,
    COPILOT: _copilot,
}
