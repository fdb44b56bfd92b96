"""A stand-in for a chat endpoint, on loopback. It can throttle, hang, cut off and refuse."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from lab import parity


def completion(said, finish="stop"):
    content = said if isinstance(said, str) else json.dumps(said)
    choice = {"message": {"content": content}, "finish_reason": finish}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}, {}


def refusal(status, message="No.", **details):
    return status, {"error": {"message": message, **details}}, {"retry-after-ms": "1"}


def number_in(body):
    return int(re.search(r"Is (\d+) even", str(body["messages"][-1]["content"]))[1])


def rightly(body):
    return completion({"label": parity(number_in(body))})


class ChatServer(ThreadingHTTPServer):
    """`reply` takes a request's body, and gives (status, body, headers) or None to hang up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reply, self.bodies, self.headers = rightly, [], []
        self.ended = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def asked(self):
        return sorted(map(number_in, self.bodies))

    def hang(self):
        self.ended.wait()

    def __exit__(self, *_):
        self.ended.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.server.headers.append(self.headers)
        if reply := self.server.reply(body):
            status, sent, headers = reply
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(sent).encode())

    def log_message(self, *_):
        pass
