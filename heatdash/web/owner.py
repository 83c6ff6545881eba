"""Without logins, only the account that started heatdash gets in.

Its connections are recognised where the system tells whose they are. Otherwise it shows a key,
which only it can read, and which the browser then keeps as a cookie.
"""

import hmac
import os
import secrets
import socket
from functools import cached_property
from html import escape
from urllib.parse import urlencode

from flask import Response, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from heatdash import paths
from heatdash.cache import digest
from heatdash.study.disk import write_atomically
from heatdash.study.documents import Documents
from heatdash.web import connections
from heatdash.web.login import form

_COOKIE_SECONDS = 365 * 24 * 3600


class Owner:
    """Of a server that listens on `host`, which is a loopback address or its name."""

    def __init__(self, host: str) -> None:
        self._host = host
        self._cookie = f"heatdash-key-{digest(paths.home())[:8]}"  # ports share their cookies
        documents = Documents(paths.home())
        if not documents.read("key"):
            documents.update("key", lambda known: known or secrets.token_hex(24))
        self._key: str = documents.read("key")

    def link(self, address: str) -> str:
        return f"{address}?key={self._key}"

    def first_page(self, address: str) -> str:
        """What to open in a browser. Other accounts can read its command line, so not the key."""
        if connections.is_told():
            return address
        page = f'<meta http-equiv="refresh" content="0; url={escape(self.link(address))}">'
        write_atomically(file := paths.home() / "open.html", f"<!doctype html>{page}".encode())
        return file.as_uri()

    def check(self) -> AnyResponse | None:
        """None lets the request in."""
        if request.method == "GET" and self._is_key(request.args.get("key", "")):
            rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "key"])
            page = request.path.rpartition("/")[2]
            response = redirect(f"./{page}?{rest}".rstrip("?"), 303)
            response.set_cookie(
                self._cookie, self._key, _COOKIE_SECONDS, httponly=True, samesite="Lax"
            )
            return response
        if self._is_key(request.cookies.get(self._cookie, "")) or self._is_own_connection():
            return None
        return Response(form.notice("private"), 403)

    def _is_key(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), self._key.encode())

    def _is_own_connection(self) -> bool:
        client = request.environ["REMOTE_ADDR"], int(request.environ["REMOTE_PORT"])
        port = int(request.environ["SERVER_PORT"])
        alike = [address for address in self._addresses if (":" in address) == (":" in client[0])]
        # With several, which of them it reached is not known.
        user = connections.user_of(client, (alike[0], port)) if len(alike) == 1 else None
        return user is not None and user == os.geteuid()

    @cached_property
    def _addresses(self) -> set[str]:
        return {str(found[4][0]) for found in socket.getaddrinfo(self._host, None)}
