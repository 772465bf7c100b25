"""What protects every route: headers, the refusal of cross-site posts, limits, and errors as JSON."""

import re
import threading
import time
from typing import Any

from flask import Flask, Response, current_app, jsonify, request
from werkzeug.exceptions import HTTPException

from pointjury import limits
from pointjury.errors import PointjuryError
from pointjury.study.methods.base import Refusal

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; media-src blob:; worker-src 'self' blob:; "
        "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # Links hold panel ids and the dashboard's secret.
    "Cache-Control": "no-store",
}
STATUS = {
    "invalid": 400,
    "not_joined": 401,
    "closed": 403,
    "full": 403,
    "needs_id": 403,
    "cross_site": 403,
    "already_answered": 409,
    "wrong_question": 409,
    "busy": 429,
    "not_stored": 503,
}


class RateLimit:
    """A token bucket for the whole study, so that no address needs to be remembered."""

    def __init__(self, per_minute: int) -> None:
        self._capacity = per_minute
        self._tokens, self._counted_at = float(per_minute), time.monotonic()
        self._lock = threading.Lock()

    def allows(self) -> bool:
        with self._lock:
            now = time.monotonic()
            self._tokens = min(self._capacity, self._tokens + (now - self._counted_at) * self._capacity / 60)
            self._counted_at = now
            if self._tokens < 1:
                return False
            self._tokens -= 1
            return True


def install_guards(app: Flask) -> None:
    app.config["MAX_CONTENT_LENGTH"] = limits.REQUEST_BYTES
    app.before_request(_refuse_cross_site)
    app.after_request(_add_headers)
    app.register_error_handler(Refusal, lambda refusal: _refused(refusal.code, str(refusal)))
    app.register_error_handler(HTTPException, _http_error)
    complaints = RateLimit(6)

    @app.errorhandler(PointjuryError)
    def not_stored(error: PointjuryError) -> Response:
        if complaints.allows():
            current_app.logger.error("Answers are not being stored. %s", error)
        return _refused("not_stored", "The server cannot store anything at the moment. Try again.")


def json_body() -> dict[str, Any]:
    try:
        body = request.get_json()
    except RecursionError:
        body = None
    if not isinstance(body, dict):
        raise Refusal("invalid", "The body must be a JSON object.")
    return body


def _refuse_cross_site() -> None:
    """Browsers say where a request comes from. A client that does not say carries nobody else's cookie."""
    if request.method != "POST":
        return
    headers = request.headers
    if site := headers.get("Sec-Fetch-Site"):
        foreign = site not in ("same-origin", "none")
    else:
        origin = headers.get("Origin")
        hosts = [headers.get("Host", ""), *headers.get("X-Forwarded-Host", "").split(",")]
        foreign = origin is not None and _host_name(origin) not in map(_host_name, filter(None, hosts))
    if foreign:
        raise Refusal(
            "cross_site", "Posts from other sites are refused. A proxy must pass on the Host header."
        )


def _host_name(address: str) -> str:
    """Without the scheme and the port, which proxies drop or change, and which do not keep cookies apart."""
    return re.sub(r"^\w+://|:\d+$", "", address.strip().lower())


def _add_headers(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _refused(code: str, message: str, status: int | None = None) -> Response:
    response = jsonify(error=code, message=message)
    response.status_code = status or STATUS[code]
    if code in ("busy", "not_stored"):
        response.headers["Retry-After"] = "2"
    return response


def _http_error(error: HTTPException) -> Response | HTTPException:
    if "/api/" in request.path and error.code in (400, 413, 415):
        return _refused("invalid", error.description or error.name, error.code)
    return error
