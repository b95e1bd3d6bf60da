import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 2}}, {}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            self.server.requests.append(request)
            self.server.keys.add(self.headers["Authorization"])
            number = len(self.server.requests)
        reply = self.server.reply(request["messages"][-1]["content"], number)
        status, body, headers = completion(reply) if isinstance(reply, str) else reply
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """A mock of a chat server. Set its `reply` to a function of the prompt and the request's number."""
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as mock:
        mock.lock, mock.requests, mock.keys, mock.reply = threading.Lock(), [], set(), lambda *_: "是"
        mock.url = f"http://127.0.0.1:{mock.server_port}/v1"
        mock.overrides = ["baseline=llm", f"model.base_url={mock.url}", "model.name=mock"]
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        yield mock
        mock.shutdown()
