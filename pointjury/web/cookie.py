"""Who a request comes from: a browser's cookie or a tab's ticket, both signed with the study's own key."""

import hashlib
import hmac
import os
import secrets
from functools import lru_cache
from typing import Any

from flask import Response, request
from itsdangerous import BadData, URLSafeSerializer

from pointjury.study.folder import StudyFolder

TICKET = "Pointjury-Ticket"  # A header. Tabs share their cookies, but each has its own ticket.
LIFETIME_SECONDS = 90 * 24 * 3600
REMEMBERED_COOKIES = 4096  # Checking a signature is a noticeable part of storing an answer.


class StudyCookie:
    """Browsers share cookies between the ports and paths of a host, so each study's has its own name.

    The name also depends on the folder, since a copied study has the key of the original. A moved study
    still reads the cookies that it set under its earlier name.
    """

    def __init__(self, key: str, folder: StudyFolder) -> None:
        self._key = key.encode()
        self.family = f"pointjury-{self._keyed(b'name')[:8]}"
        self.name = f"{self.family}-{self._keyed(os.fsencode(folder))[:8]}"
        self._serializer = URLSafeSerializer(key, signer_kwargs={"digest_method": hashlib.sha256})
        self._verified = lru_cache(maxsize=REMEMBERED_COOKIES)(self._serializer.loads)

    def new_token(self, attempt: str | None, panel_id: str | None) -> str:
        """The same for every retry of one attempt to join."""
        return self._keyed(repr((attempt, panel_id)).encode())[:32] if attempt else secrets.token_hex(16)

    def read(self) -> dict[str, Any]:
        cookies = request.cookies
        value = cookies.get(self.name)
        if value is None:
            earlier = (name for name in cookies if name.rpartition("-")[0] == self.family)
            value = cookies.get(next(earlier, ""))
        return self._content(value)

    def ticket(self, token: str) -> str:
        return self._serializer.dumps({"token": token})

    def token(self) -> str | None:
        """The participant whom the request's ticket names or, without that header, its cookie."""
        ticket = request.headers.get(TICKET)
        return (self.read() if ticket is None else self._content(ticket)).get("token")

    def write(self, response: Response, content: dict[str, Any]) -> Response:
        response.set_cookie(
            self.name,
            self._serializer.dumps(content),
            max_age=LIFETIME_SECONDS,
            httponly=True,
            samesite="Lax",
            secure=request.is_secure or request.headers.get("X-Forwarded-Proto") == "https",
        )
        return response

    def _content(self, signed: str | None) -> dict[str, Any]:
        try:
            return self._verified(signed) if signed else {}
        except BadData:
            return {}

    def _keyed(self, message: bytes) -> str:
        return hmac.new(self._key, message, "sha256").hexdigest()
