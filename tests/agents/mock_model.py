"""A scripted model that speaks the protocols of Codex CLI and Gemini CLI.

A turn is a text to say, or a call: {"tool": name, "input": arguments or free text, ...}.
"""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LAST_WORDS = "Done."


def responses_events(turn):
    id = uuid.uuid4().hex
    if isinstance(turn, str):
        content = [{"type": "output_text", "text": turn}]
        item, tokens = {"type": "message", "role": "assistant", "content": content}, 10
    else:
        item = {"name": turn["tool"], "call_id": f"call_{id}", "namespace": turn.get("namespace")}
        if isinstance(turn["input"], str):
            item |= {"type": "custom_tool_call", "input": turn["input"]}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(turn["input"])}
        tokens = turn.get("tokens", 10)
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    return [
        {"type": "response.created", "response": {"id": id}},
        {"type": "response.output_item.done", "item": item | {"id": f"item_{id}"}},
        {"type": "response.completed", "response": {"id": id, "usage": usage}},
    ]


def gemini_events(turn):
    if isinstance(turn, str):
        part = {"text": turn}
    else:
        part = {"functionCall": {"name": turn["tool"], "args": turn["input"]}}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        events_of = responses_events if self.path.endswith("/responses") else gemini_events
        if events_of is gemini_events and ":streamGenerateContent" not in self.path:
            # The client's own side questions take no turn of the script.
            self.answer("application/json", json.dumps(gemini_events("{}")[0]))
            return
        self.server.requests.append(request)
        events = events_of(self.server.turns.pop(0) if self.server.turns else LAST_WORDS)
        self.answer("text/event-stream", "".join(f"data: {json.dumps(e)}\n\n" for e in events))

    def answer(self, type, body):
        self.send_response(200)
        self.send_header("Content-Type", type)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


def serve(port, turns):
    """The list that fills with the requests which the model gets."""
    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    server.turns, server.requests = list(turns), []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.requests
