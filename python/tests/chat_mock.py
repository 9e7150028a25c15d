"""A chat endpoint on loopback. Requests are checked against the `openai` package's types, and
replies are made from them."""

import json
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from openai.types import ErrorObject
from openai.types.chat import ChatCompletion, ChatCompletionChunk, CompletionCreateParams
from pydantic import TypeAdapter

PARAMS = TypeAdapter(CompletionCreateParams)
USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
HEAD = {"id": "chatcmpl-1", "created": 1, "model": "mock"}


@dataclass
class Say:
    """A completion. `extra` has fields of the message that only other servers send."""

    content: str | None = None
    finish: str = "stop"
    arguments: str | None = None
    refusal: str | None = None
    extra: dict = field(default_factory=dict)

    def call(self, arguments):
        function = {"name": "move", "arguments": arguments}
        return {"id": "call_1", "type": "function", "function": function}

    def whole(self):
        message = {"role": "assistant", "content": self.content, "refusal": self.refusal}
        if self.arguments is not None:
            message["tool_calls"] = [self.call(self.arguments)]
        choice = {"index": 0, "message": message, "finish_reason": self.finish}
        reply = ChatCompletion(**HEAD, object="chat.completion", choices=[choice], usage=USAGE)
        reply = reply.model_dump(mode="json")
        reply["choices"][0]["message"] |= self.extra
        return Raw(json.dumps(reply))

    def streamed(self):
        deltas = [{"role": "assistant", "refusal": self.refusal} | self.extra]
        deltas += [{"content": letter} for letter in self.content or ""]
        deltas += [{"tool_calls": [self.call(c) | {"index": 0}]} for c in self.arguments or ""]
        parts = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        parts.append({"choices": [{"index": 0, "delta": {}, "finish_reason": self.finish}]})
        parts.append({"choices": [], "usage": USAGE})
        chunks = [ChatCompletionChunk(**HEAD, object="chat.completion.chunk", **p) for p in parts]
        events = [chunk.model_dump_json() for chunk in chunks] + ["[DONE]"]
        body = ": hello\r\n\r\n" + "".join(f"data: {event}\r\n\r\n" for event in events)
        return Raw(body, headers={"Content-Type": "text/event-stream"})


@dataclass
class Raw:
    """Any response. With `cut`, the connection is closed after so many bytes of its body."""

    body: str
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut: int | None = None


HANG_UP = Raw("", status=0)


def error(status, message="something is wrong", code=None, headers=None):
    body = {"error": ErrorObject(message=message, type="error", code=code).model_dump()}
    return Raw(json.dumps(body), status, headers or {})


@dataclass
class Request:
    body: dict
    headers: dict
    port: int

    @property
    def text(self):
        return "\n".join(message["content"] for message in self.body["messages"])

    @property
    def legal(self):
        listed = re.search(r"^Legal moves: (.*)$", self.text, re.MULTILINE)
        return listed[1].split(", ") if listed else []

    @property
    def tries(self):
        """The refused answers of this turn so far."""
        return sum(message["role"] == "assistant" for message in self.body["messages"])


def first_legal(request):
    return request.legal[0]


def script(*answers, then=first_legal):
    """Gives these answers in turn, each of which may be a function of the request."""
    left = list(answers)

    def answer(request):
        given = left.pop(0) if left else then
        return given(request) if callable(given) else given

    return answer


def validated(value):
    """Pydantic checks an iterable only as it is read."""
    if isinstance(value, dict):
        return {key: validated(item) for key, item in value.items()}
    return [validated(item) for item in value] if isinstance(value, Iterator | list) else value


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.reply(self.path, Request(body, headers, self.client_address[1]))
        self.close_connection = reply is HANG_UP or reply.cut is not None
        if reply is not HANG_UP:
            data = reply.body.encode()
            self.send_response(reply.status)
            usual = {"Content-Type": "application/json", "Content-Length": len(data)}
            for name, value in (usual | reply.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data[: reply.cut])

    def log_message(self, *_):
        pass


class ChatMock(ThreadingHTTPServer):
    """Use it with `with`. `answer` maps each request for a move to text, a `Say` or a `Raw`, and
    `probe` the one before the first game; they are kept in `requests` and `probes`."""

    request_queue_size = 256

    def __init__(self, answer=first_legal, *, key=None, probe=lambda _: "OK"):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer, self.key, self.probe = answer, key, probe
        self.requests, self.probes, self.failures = [], [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def player(self, *options):
        return f"{','.join(['llm', 'model=mock', *options])}:{self.url}"

    def reply(self, path, request):
        assert validated(PARAMS.validate_python(request.body)) == request.body
        given = request.headers.get("authorization")
        if path.split("?")[0] != "/v1/chat/completions":
            return Raw("Not Found", 404)
        if self.key and given != f"Bearer {self.key}":
            return error(401, f"Incorrect API key provided: {given}", "invalid_api_key")
        if request.body["model"].split(":")[0] != "mock":
            return error(404, "The model does not exist", "model_not_found")
        is_probe = request.text == "Say OK."
        (self.probes if is_probe else self.requests).append(request)
        reply = (self.probe if is_probe else self.answer)(request)
        reply = Say(reply) if isinstance(reply, str) else reply
        if isinstance(reply, Say):
            return reply.streamed() if request.body.get("stream") else reply.whole()
        return reply

    def finish_request(self, request, client_address):
        try:
            super().finish_request(request, client_address)
        except ConnectionError:
            pass
        except Exception as failure:
            self.failures.append(failure)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        if self.failures:
            raise self.failures[0]
