"""A stand-in, on this machine, for the host of the public studies."""

import os
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock


@contextmanager
def downloads_from(folder):
    """Gives the list of the paths that are asked for. Processes started inside use it too."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        try:
            with mock.patch.dict(os.environ, HEATDASH_DOWNLOAD_HOST=address, no_proxy="127.0.0.1"):
                yield asked
        finally:
            server.shutdown()
