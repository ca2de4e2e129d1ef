"""What every request must pass, and what every response carries.

The key travels in a header and never in a cookie, which a browser would give to every port
of this host.
"""

import os
import secrets
from collections.abc import Callable, Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from axiowl.errors import AxiOwlError, StoreError

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types page"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_CHALLENGE = {"WWW-Authenticate": "Bearer"}


def refusal(status: int, cause: str, next_step: str = "") -> Response:
    return JSONResponse({"ok": False, "error": cause, "next_step": next_step}, status)


class Guard:
    """Without the key, a browser gets only the `public` paths and the `locked` page."""

    def __init__(
        self,
        app: ASGIApp,
        *,
        port: int,
        key: str,
        public: Collection[str],
        locked: Callable[[], Response],
    ) -> None:
        self._app, self._public, self._locked = app, public, locked
        self._credentials = f"Bearer {key}".encode()
        suffix = "" if port == 80 else f":{port}"
        self._hosts = [f"127.0.0.1{suffix}", f"localhost{suffix}"]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                challenge = _CHALLENGE if message["status"] == 401 else {}
                MutableHeaders(scope=message).update(_HEADERS | challenge)
            await send(message)

        try:
            await (self._objection(scope) or self._app)(scope, receive, send_guarded)
        except Exception as error:
            await _failure(error)(scope, receive, send_guarded)

    def _objection(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, reads = headers.get("host", "").lower(), scope["method"] in ("GET", "HEAD")
        if host not in self._hosts:
            return refusal(403, "that is not this page's Host", f"Use http://{self._hosts[0]}/.")
        # A browser leaves Origin out of a read of its own page, and never out of a write.
        origin = headers.get("origin")
        if origin != f"http://{host}" and not (reads and origin is None):
            return refusal(403, "that is not this page's Origin", "Use the page itself.")
        offered = headers.get("authorization", "").encode("latin-1")
        if secrets.compare_digest(offered, self._credentials):
            return None
        if reads and scope["path"] in self._public:
            return None
        if reads and scope["path"] == "/":
            return self._locked()
        return refusal(401, "the key is missing or out of date", "Run `axiowl ui` to sign in.")


def _failure(error: Exception) -> Response:
    if isinstance(error, AxiOwlError):
        return refusal(503 if isinstance(error, StoreError) else 400, error.cause, error.next_step)
    if os.environ.get("AXIOWL_DEBUG"):
        raise error
    step = "Start `axiowl ui` with AXIOWL_DEBUG=1 to see where, and report it."
    return refusal(500, f"{type(error).__name__}: {error}", step)
