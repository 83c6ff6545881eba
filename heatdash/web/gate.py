"""What every request passes first: where it comes from, and who is asking."""

from collections.abc import Sequence
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask, Request, Response, g, request
from werkzeug.wrappers import Response as AnyResponse

from heatdash.lab.people import Person
from heatdash.web import login
from heatdash.web.owner import Owner

OPEN_ENDPOINTS = ("/health", "font", "login.sign_in", "login.join")

_MOST_BYTES_FROM_A_STRANGER = 16_000
_PROXY_HEADERS = (
    "Forwarded",
    "Via",
    "X-Forwarded-For",
    "X-Forwarded-Host",
    "X-Forwarded-Proto",
    "X-Real-IP",
)


def guard(
    server: Flask, *, always_login: bool, owner: Owner | None, script_hashes: Sequence[str]
) -> None:
    """Every route is closed but `OPEN_ENDPOINTS`, whoever adds it."""

    def needs_login(asked: Request) -> bool:
        return always_login or not _is_direct(asked)

    login.install(server, needs_login)
    policy = "; ".join(
        [
            "default-src 'self'",
            f"script-src 'self' {' '.join([*script_hashes, login.SCRIPT_HASH])}",
            "style-src 'self' 'unsafe-inline'",  # Plotly and Mantine write their styles
            "img-src 'self' data: blob:",
            "media-src 'self' blob:",
            "font-src 'self' data:",
            "connect-src 'self' data: blob:",
            "object-src 'none'",
            "base-uri 'none'",
            "form-action 'self'",
            "frame-ancestors 'none'",
        ]
    )

    def admit() -> AnyResponse | None:
        g.needs_login = needs_login(request)
        if not g.needs_login and not is_loopback(urlsplit(f"//{request.host}").hostname or ""):
            return _refusal(
                "This heatdash answers only at localhost. To serve others, start it with --login."
            )
        if _is_foreign():
            return _refusal(
                "This request seems to come from another site’s page. If a proxy is in front of "
                "heatdash, it must pass on the Host header."
            )
        if owner and not g.needs_login and request.endpoint != "/health":
            return owner.check()
        if g.needs_login:
            login.announce_founding(f"http://localhost:{request.environ.get('SERVER_PORT')}/")
        if request.endpoint in OPEN_ENDPOINTS:
            request.max_content_length = _MOST_BYTES_FROM_A_STRANGER
        elif g.needs_login and not login.signed_in():
            return login.turn_away()
        return None

    server.before_request_funcs.setdefault(None, []).insert(0, admit)

    @server.after_request
    def protect(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = policy
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers.setdefault("Cache-Control", "no-store")
        return response


def person() -> Person | None:
    """Who is asking. None where there are no logins."""
    if not g.needs_login:
        return None
    found = login.signed_in()
    assert found, "the gate lets no stranger this far"
    return found


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _is_direct(asked: Request) -> bool:
    """From this machine, and not through a proxy. Left to its defaults, nginx speaks HTTP/1.0."""
    return (
        is_loopback(asked.remote_addr or "")
        and asked.environ.get("SERVER_PROTOCOL") != "HTTP/1.0"
        and not any(header in asked.headers for header in _PROXY_HEADERS)
    )


def _is_foreign() -> bool:
    """Whether another site's page made the request, other than by a link that was followed."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    if site in ("cross-site", "same-site"):
        return not (request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate")
    if origin is None or (site == "same-origin" and g.needs_login):  # a proxy may change the host
        return False
    return origin.partition("://")[2] not in (request.host, request.headers.get("X-Forwarded-Host"))


def _refusal(reason: str) -> Response:
    return Response(reason, 403, mimetype="text/plain")
