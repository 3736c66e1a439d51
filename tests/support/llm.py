"""A scripted stand-in for an OpenAI-compatible server."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", refusal=None):
    text = content if isinstance(content, str | None) else json.dumps(content)
    message = {"role": "assistant", "content": text, "refusal": refusal}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    head = {"id": "c1", "object": "chat.completion", "created": 0, "model": "stand-in"}
    return Reply(head | {"choices": [choice], "usage": usage})


def failure(status, code, **headers):
    error = {"message": "It failed.", "type": code, "code": code}
    return Reply({"error": error}, status, {k.replace("_", "-"): v for k, v in headers.items()})


def echo(request):
    """Fill each field of the schema: text with the last long quote in the prompt, else true."""
    prompt = request["messages"][-1]["content"]
    schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
    if not schema:
        return completion(f"You said: {prompt}")
    quote = re.findall(r'"([^"\n]{10,})"', prompt.rpartition("Answer as")[0])[-1]
    text = {"theme": quote[:30]}
    return completion(
        {
            name: True if kind["type"] == "boolean" else text.get(name, quote[:300])
            for name, kind in schema["properties"].items()
        }
    )


class StandInLlm:
    """Answers from `script` while it lasts, and then with `answer(request)`."""

    def __init__(self, answer=echo):
        self.answer = answer
        self.script = []
        self.requests = []
        self.headers = []
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                stand_in.requests.append(request)
                stand_in.headers.append(self.headers)
                reply = stand_in.script.pop(0) if stand_in.script else stand_in.answer(request)
                raw = isinstance(reply.body, bytes)
                body = reply.body if raw else json.dumps(reply.body).encode()
                self.send_response(reply.status)
                for name, value in {"Content-Type": "application/json", **reply.headers}.items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.settings = {"llm_model": "stand-in", "llm_base_url": self.url}

    def reset(self):
        self.answer, self.script, self.requests, self.headers = echo, [], [], []

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
