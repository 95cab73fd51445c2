"""A stand-in for a server of the chat completions API, on this machine."""

import json
import re
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread

DEFINITIONS = """
instructions = "Leave a leading preposition out of a filler."

[Trade]
description = "A buyer buys a commodity."
words = ["buy"]

[Trade.roles]
Buyer = { description = "who buys", type = "name" }
Commodity = "what is bought"

[Trade.attributes]
scope = ["single deal", "running total"]
"""
BUYERS = ["Chile", "Peru", "Egypt", "Japan", "Spain", "Kenya", "India", "Italy", "Cuba", "Iran"]
GOODS = ["wheat", "corn", "sugar", "rice", "coffee", "barley"]
TRADES = [f"{buyer} bought {good}." for good in GOODS for buyer in BUYERS]
OTHERS = [f"It {verb} in {name}." for verb in ("rained", "snowed", "froze") for name in BUYERS]


def events_in(text):
    """The right answer for a sentence."""
    return [
        {
            "frame": "Trade",
            "target": "bought",
            "status": "actual",
            "scope": "single deal",
            "roles": [{"role": "Buyer", "text": buyer}, {"role": "Commodity", "text": good}],
        }
        for buyer, good in re.findall(r"(\w+) bought (\w+)", text)
    ]


def sentences_in(prompt):
    """The objects with "id" and "text" that a prompt asks about."""
    lines = re.findall(r'^\{"id": "\d.*', prompt, re.MULTILINE)
    return list(map(json.loads, lines))


def answers_to(sentences):
    return [{"id": s["id"], "events": events_in(s["text"])} for s in sentences]


def completion(content, finish_reason="stop", usage=None, **message):
    text = content if isinstance(content, str | None) else json.dumps({"answers": content})
    choice = {"message": {"content": text, **message}, "finish_reason": finish_reason}
    usage = usage or {"prompt_tokens": 700, "completion_tokens": 90}
    return {"model": "stand-in-2026", "choices": [choice], "usage": usage}


def error(status, message, **fields):
    return status, {"error": {"message": message, **fields}}


class ChatServer(ThreadingHTTPServer):
    """Answers rightly, unless `fault(request)` returns a completion, or a status and a body."""

    def __init__(self, fault):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.fault, self.requests, self.answered, self.lock = fault, [], [], Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def handle_error(self, request, client_address):
        pass  # A client that was killed has closed its connection.


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request["sentences"] = sentences_in(request["messages"][-1]["content"])
        request["key"], request["path"] = self.headers["Authorization"], self.path
        with self.server.lock:
            self.server.requests.append(request)
            request["number"] = len(self.server.requests)
        response = self.server.fault(request)
        if response is None:
            response = completion(answers_to(request["sentences"]))
            self.server.answered += [sentence["text"] for sentence in request["sentences"]]
        status, body, *location = response if isinstance(response, tuple) else (200, response)
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After", "0.01")
        for address in location:
            self.send_header("Location", address)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def chat_server(fault=lambda request: None):
    with ChatServer(fault) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
