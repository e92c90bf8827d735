"""A stand-in for an OpenAI-compatible or Anthropic server."""

import json
import threading

import pytest
from werkzeug import Request, Response
from werkzeug.serving import make_server


class ModelServer:
    def __init__(self):
        self.requests = []
        self.status = 200
        self.answer = {}
        self.released = threading.Event()
        self.released.set()

    @Request.application
    def __call__(self, request):
        self.requests.append(request.get_json())
        self.released.wait(30)
        text = self.answer if isinstance(self.answer, str) else json.dumps(self.answer)
        if request.path.endswith("/messages"):
            content, usage = [{"type": "text", "text": text}], {"input_tokens": 900, "output_tokens": 100}
            body = {"type": "message", "role": "assistant", "content": content, "stop_reason": "end_turn"}
        else:
            usage = {"prompt_tokens": 900, "completion_tokens": 100, "total_tokens": 1000}
            choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
            body = {"object": "chat.completion", "created": 1, "choices": [choice]}
        reply = {"id": "1", "model": "small", "usage": usage, **body}
        return Response(json.dumps(reply), self.status, content_type="application/json")


@pytest.fixture
def model(monkeypatch):
    app = ModelServer()
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    for name, value in {
        "PROVIDER": "openai",
        "MODEL": "small",
        "URL": f"http://127.0.0.1:{server.port}",
    }.items():
        monkeypatch.setenv(f"OKL_LLM_{name}", value)
    yield app
    app.released.set()
    server.shutdown()
