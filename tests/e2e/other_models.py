"""A scripted model for the other clients: OpenAI's Responses and Chat Completions, and Gemini's API.

A turn is {"text": ...} or {"tools": [one call]}, as for the Messages API.
"""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def as_responses(text, call, name):
    if call:
        item = {"type": "custom_tool_call", "call_id": name, "name": call["name"], "input": call["input"]}
    else:
        item = {"type": "message", "id": name, "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    ending = {"id": name, "usage": dict.fromkeys(("input_tokens", "output_tokens", "total_tokens"), 10)}
    return [{"type": "response.output_item.done", "item": item}, {"type": "response.completed", "response": ending}]


def as_gemini(text, call, _):
    part = {"functionCall": {"name": call["name"], "args": call["input"]}} if call else {"text": text}
    return [{"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": [part]}}]}]


def as_chat(text, call, name):
    delta = {"content": text}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["input"])}
        delta = {"tool_calls": [{"index": 0, "id": name, "type": "function", "function": function}]}
    return [{"choices": [{"index": 0, "delta": delta, "finish_reason": "tool_calls" if call else "stop"}]}]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = self.rfile.read(int(self.headers["content-length"])).decode()
        shape = as_gemini if "/models/" in self.path else as_responses if "/responses" in self.path else as_chat
        turn = self.server.answer(request)
        events = shape(turn.get("text"), turn.get("tools", [None])[0], f"id_{uuid.uuid4().hex}")
        is_whole = ":generateContent" in self.path
        body = json.dumps(events[0]) if is_whole else "".join(f"data: {json.dumps(it)}\n\n" for it in events)
        self.send_response(200)
        self.send_header("content-type", "application/json" if is_whole else "text/event-stream")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())


class OtherModels(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.turns, self.requests, self.lock = [], [], threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, request):
        """A request that offers no tools is the client's own, such as for a title."""
        with self.lock:
            if not self.turns or '"tools":' not in request.replace('"tools":[]', ""):
                return {"text": "A title"}
            self.requests.append(json.dumps(json.loads(request), ensure_ascii=False))
            return self.turns.pop(0)
