"""A scripted model that speaks Anthropic Messages, OpenAI Responses, OpenAI Chat and Gemini."""

import json
import threading
from typing import NamedTuple
from uuid import uuid4

from werkzeug import Request, Response
from werkzeug.serving import make_server

TOKENS_IN, TOKENS_OUT = 700, 40


class Say(NamedTuple):
    text: str


class Call(NamedTuple):
    tool: str
    arguments: dict | str  # a string is the input of one of Codex's free-form tools


class Fail(NamedTuple):
    status: int
    message: str
    code: str = "invalid_request_error"


class Seen(NamedTuple):
    headers: str
    body: dict

    def tools(self):
        """The names on offer. Codex may list them among the messages."""
        lists = [part.get("tools") or [] for part in (self.body, *self.body.get("input", ()))]
        tools = [
            each for tools in lists for tool in tools for each in tool.get("functionDeclarations", [tool])
        ]
        return [tool.get("function", tool).get("name") or tool.get("type") for tool in tools]


class MockModel:
    """Plays `steps` in order, and then repeats the last. `requests` has all that reached it."""

    def __init__(self):
        self.steps = [Say("Done.")]
        self.requests = []
        self._server = make_server("127.0.0.1", 0, self._answer, threaded=True)
        self.url = f"http://127.0.0.1:{self._server.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    def heard(self):
        return json.dumps([request.body for request in self.requests])

    @Request.application
    def _answer(self, request):
        speak = next((speak for end, speak in _PROTOCOLS.items() if request.path.endswith(end)), None)
        if request.method != "POST" or speak is None:
            return Response(status=404)
        body = request.get_json()
        self.requests.append(Seen(str(request.headers), body))
        step = self.steps.pop(0) if len(self.steps) > 1 else self.steps[0]
        if isinstance(step, Fail):
            error = {"type": step.code, "code": step.code, "message": step.message}
            return _json({"type": "error", "error": error}, step.status)
        return speak(step, body)


def _json(value, status=200):
    return Response(json.dumps(value), status, content_type="application/json")


def _stream(*events, end=""):
    names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
    frames = [f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True)]
    return Response("".join(frames) + end, content_type="text/event-stream")


def _messages(step, body):
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": step.tool, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}, "tool_use"
    else:
        block, delta, stop = (
            {"type": "text", "text": ""},
            {"type": "text_delta", "text": step.text},
            "end_turn",
        )
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": body["model"]}
    usage = {"input_tokens": TOKENS_IN, "output_tokens": 0}
    return _stream(
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": TOKENS_OUT}},
        {"type": "message_stop"},
    )


def _responses(step, _):
    name = uuid4().hex
    if isinstance(step, Say):
        item = {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": step.text}],
        }
    elif isinstance(step.arguments, str):
        item = {"type": "custom_tool_call", "call_id": name, "name": step.tool, "input": step.arguments}
    else:
        item = {
            "type": "function_call",
            "call_id": name,
            "name": step.tool,
            "arguments": json.dumps(step.arguments),
        }
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}
    return _stream(
        {"type": "response.created", "response": {"id": name}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {"id": name, "output": [item], "usage": usage}},
    )


def _chat(step, body):
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": uuid4().hex, "type": "function", "function": function}
        choice = {"delta": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"}
    else:
        choice = {"delta": {"role": "assistant", "content": step.text}, "finish_reason": "stop"}
    usage = {
        "prompt_tokens": TOKENS_IN,
        "completion_tokens": TOKENS_OUT,
        "total_tokens": TOKENS_IN + TOKENS_OUT,
    }
    chunk = {"id": uuid4().hex, "object": "chat.completion.chunk", "created": 0, "model": body["model"]}
    return _stream(chunk | {"choices": [choice | {"index": 0}], "usage": usage}, end="data: [DONE]\n\n")


def _gemini(step):
    part = (
        {"text": step.text}
        if isinstance(step, Say)
        else {"functionCall": {"name": step.tool, "args": step.arguments}}
    )
    usage = {
        "promptTokenCount": TOKENS_IN,
        "candidatesTokenCount": TOKENS_OUT,
        "totalTokenCount": TOKENS_IN + TOKENS_OUT,
    }
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": usage,
    }


_PROTOCOLS = {
    "/messages": _messages,
    "/responses": _responses,
    "/chat/completions": _chat,
    ":streamGenerateContent": lambda step, _: _stream(_gemini(step)),
    ":generateContent": lambda step, _: _json(_gemini(step)),
}
