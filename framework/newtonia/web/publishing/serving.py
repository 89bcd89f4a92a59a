"""Showing a site on this computer alone."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

THIS_COMPUTER = "127.0.0.1"
USUAL_PORT = 8000  # a browser keeps its cache and a pupil's edits by the port


class Handler(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        if not self.path.endswith(".bin"):  # a page that is published again shows at once
            self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """It says nothing."""


def server_for(folder: Path, port: int = USUAL_PORT) -> ThreadingHTTPServer:
    """On any free port, if that one is taken."""
    handler = partial(Handler, directory=str(folder))
    try:
        return ThreadingHTTPServer((THIS_COMPUTER, port), handler)
    except OSError:
        return ThreadingHTTPServer((THIS_COMPUTER, 0), handler)


def address_of(server: ThreadingHTTPServer) -> str:
    return f"http://{THIS_COMPUTER}:{server.server_port}/"
