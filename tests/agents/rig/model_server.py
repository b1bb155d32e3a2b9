"""Serves the stand-ins for the models over HTTP. `GET /page` is a page to fetch."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.agents.rig import messages_api, openai_apis

PORT = 18080  # The namespace is new, so it is free.
URL = f"http://127.0.0.1:{PORT}"
_ROUTES = {
    "/v1/messages": messages_api.reply,
    "/v1/messages/count_tokens": lambda player, body: {"input_tokens": 100},
    "/v1/responses": openai_apis.responses_reply,
    "/v1/chat/completions": openai_apis.chat_reply,
}


def serve(player):
    server = ThreadingHTTPServer(("127.0.0.1", PORT), _Handler)
    server.player, server.lock = player, threading.Lock()
    threading.Thread(target=server.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(*((200, "text/plain", "a page") if self.path == "/page" else (404, "application/json", "{}")))

    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if (route := _ROUTES.get(self.path.partition("?")[0])) is None:
            return self._send(404, "application/json", "{}")
        with self.server.lock:
            self.server.player.requests.append(body := json.loads(data))
            reply = route(self.server.player, body)
        if isinstance(reply, dict):
            return self._send(200, "application/json", json.dumps(reply))
        return self._send(200, "text/event-stream", "".join(map(_event_text, reply)))

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _event_text(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
