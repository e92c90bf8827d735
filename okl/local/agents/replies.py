"""Say one thing in each host's dialect. No reply says `allow`, which would skip the host's own prompt."""

import json

from okl.local.agents.events import Event
from okl.local.agents.hosts import BEFORE_TOOL, CLAUDE, COPILOT, CURSOR, GEMINI, PROMPT, STOP, TOOL_FAILED

Fields = dict[str, object]

# Gemini CLI would turn the real ones into `&lt;` and `&gt;`.
_ANGLES = str.maketrans("<>", "\uff1c\uff1e")
_ABOUT_ANGLES = "\n\n(< and > stand for the ASCII angle brackets.)"


class HookReply:
    """`context` is for the model and `notice` for the user. An `objection` refuses what is at hand."""

    def __init__(self, context: str = "", notice: str = "", objection: str = "") -> None:
        self.context = context
        self.notice = notice
        self.objection = objection


def spoken(event: Event, reply: HookReply) -> tuple[str, int]:
    """The hook's standard output and exit status."""
    if event.host is COPILOT and event.moment == TOOL_FAILED and reply.context:
        return reply.context, 2  # the only form in which Copilot takes advice on a failure
    fields = _objection(event, reply.objection) if reply.objection else _context(event, reply.context)
    progress = ""
    if reply.notice and event.host is COPILOT:
        progress = json.dumps({"type": "progress", "message": reply.notice}) + "\n"
    elif reply.notice and event.host is CURSOR:
        fields.setdefault("user_message", reply.notice)
    elif reply.notice:
        fields["systemMessage"] = reply.notice
    if event.host is CURSOR and event.moment == PROMPT and fields:
        fields.setdefault("continue", True)
    return progress + (json.dumps(fields) if fields else ""), 0


def _context(event: Event, text: str) -> Fields:
    if not text:
        return {}
    if event.host is CURSOR:
        return {"additional_context": text}
    if event.host is COPILOT:
        return {"additionalContext": text}
    if event.host is GEMINI and ("<" in text or ">" in text):
        text = (text + _ABOUT_ANGLES).translate(_ANGLES)
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}


def _objection(event: Event, reason: str) -> Fields:
    if event.host is CURSOR:
        by_moment: dict[str, Fields] = {
            PROMPT: {"continue": False, "user_message": reason},
            BEFORE_TOOL: {"permission": "deny", "agent_message": reason, "user_message": reason},
            STOP: {"followup_message": reason},
        }
        return by_moment[event.moment]
    if event.host is GEMINI:
        return {"decision": "deny", "reason": reason}
    if event.host is CLAUDE and event.moment == STOP:
        return _context(event, reason)  # the turn goes on, and the user is shown no hook error
    if event.moment != BEFORE_TOOL:
        return {"decision": "block", "reason": reason}
    denial: Fields = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return (
        denial if event.host is COPILOT else {"hookSpecificOutput": {"hookEventName": event.name, **denial}}
    )
