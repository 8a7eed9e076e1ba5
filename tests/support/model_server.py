"""A scripted model on loopback.

A script is a function from a `Turn` to a move: the final text, a `ToolCall`, or an HTTP status.
"""

import json
import threading
import traceback
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from support.model_wire import Tokens, Turn


@dataclass(frozen=True)
class Exchange:
    turn: Turn
    request: dict
    tokens: Tokens


class ModelServer(ThreadingHTTPServer):
    def __init__(self, protocol, path, models):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.protocol, self.path, self.models = protocol, path, models
        self.script = in_order("No script was set.")
        self.exchanges = []
        self.faults = []
        self.numbers = count(1)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}"

    @property
    def work(self):
        """The exchanges that a CLI counts."""
        return [exchange for exchange in self.exchanges if not exchange.turn.is_chore]

    def billed(self):
        """Fresh input, cached input and output tokens, over `work`."""
        spent = [exchange.tokens for exchange in self.work]
        return tuple(sum(getattr(t, kind) for t in spent) for kind in ("fresh", "cached", "output"))

    def handle_error(self, request, client_address):
        self.faults.append(traceback.format_exc())


@contextmanager
def serving(protocol, path, models=()):
    """A server that answers `protocol` at every address that holds `path`."""
    with ModelServer(protocol, path, models) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.shutdown()
    assert not server.faults, server.faults[0]


def in_order(*moves):
    """A script that makes these moves, one after each tool result."""
    return lambda turn: moves[min(len(turn.results), len(moves) - 1)]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if not self.path.endswith("/models"):
            return self._refuse(HTTPStatus.NOT_FOUND)
        models = [{"id": name, "object": "model"} for name in self.server.models]
        return self._send(200, "application/json", json.dumps({"object": "list", "data": models}))

    def do_POST(self):
        server = self.server
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        if server.path not in self.path or "count_tokens" in self.path:
            return self._refuse(HTTPStatus.NOT_FOUND)
        request = json.loads(raw)
        turn = server.protocol.read(request)
        move = "A summary." if turn.is_chore else server.script(turn)
        if isinstance(move, int):
            return self._refuse(HTTPStatus(move))
        # No two calls cost the same, so a total that drops or repeats one cannot come out right.
        number = next(server.numbers)
        tokens = Tokens(400 + 7 * number, 600 + 11 * number, 50 + 3 * number, 20 + number)
        server.exchanges.append(Exchange(turn, request, tokens))
        events = server.protocol.write(move, tokens, number, request.get("model", ""))
        return self._send(200, "text/event-stream", "".join(events))

    def _refuse(self, status):
        kind = {401: "authentication_error", 429: "rate_limit_error"}.get(status, "api_error")
        error = {"type": kind, "code": status, "message": status.phrase, "status": status.name}
        self._send(status, "application/json", json.dumps({"error": error}))

    def _send(self, status, content_type, text):
        body = text.encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("content-type", content_type)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *arguments):
        pass
