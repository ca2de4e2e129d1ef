"""The page's routes. A page is drawn whole on the server, and the browser patches in the change."""

import socket
from collections.abc import Callable
from importlib import resources
from pathlib import PurePath
from typing import TypeVar

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from axiowl import settings
from axiowl.errors import AxiOwlError, UsageError
from axiowl.web import actions, rendering, view
from axiowl.web.guard import Guard
from axiowl.web.place import Place
from axiowl.web.pulse import Pulse

_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_VERSION = "AxiOwl-Version"

Given = TypeVar("Given")
Checked = TypeVar("Checked")


def _checked(validate: Callable[[Given], Checked], given: Given) -> Checked:
    try:
        return validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the request"
        raise UsageError(f"{where}: {problem['msg']}", "Start again from the top page.") from None


async def _body_of(request: Request) -> bytes:
    limit = settings.current().max_body_bytes
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit * 6 + 4096:  # JSON may spell one byte with six
            raise AxiOwlError(
                f"the request is far over the limit of {limit} bytes (max_body_bytes)",
                "Put the text in a file and send the path.",
            )
    return bytes(body)


async def _send(request: Request) -> Response:
    letter = _checked(actions.Letter.model_validate_json, await _body_of(request))
    return JSONResponse(await run_in_threadpool(actions.send, letter))


def _assets() -> list[Route]:
    """Read at the start, so that an upgrade under a running page cannot mix two versions."""
    return [
        Route(f"/static/{file.name}", Response(file.read_bytes(), media_type=media_type))
        for file in (resources.files("axiowl.web") / "static").iterdir()
        if (media_type := _MEDIA_TYPES.get(PurePath(file.name).suffix))
    ]


def _application(port: int, key: str, pulse: Pulse, dial: actions.Dial) -> Starlette:
    async def page(request: Request) -> Response:
        place = _checked(Place.model_validate, dict(request.query_params))
        version = pulse.version()  # first, so that a change made while drawing is not missed
        html = await run_in_threadpool(lambda: rendering.render("page.html", view.of(place)))
        return HTMLResponse(html, headers={_VERSION: version})

    async def change(request: Request) -> Response:
        await pulse.wait(request.headers.get(_VERSION))
        return Response(status_code=204)

    async def act(request: Request) -> Response:
        order = _checked(actions.Order.model_validate_json, await _body_of(request))
        said = await run_in_threadpool(actions.carry_out, order, dial)
        return JSONResponse({"ok": True, "said": said})

    def locked() -> Response:
        return HTMLResponse(rendering.render("locked.html", {"assets": public}), 401)

    assets = _assets()
    routes = [
        Route("/", page),
        Route("/change", change),
        Route("/send", _send, methods=["POST"]),
        Route("/act", act, methods=["POST"]),
    ]
    public = {asset.path for asset in assets}
    guard = Middleware(Guard, port=port, key=key, public=public, locked=locked)
    return Starlette(routes=routes + assets, middleware=[guard])


def serve(listener: socket.socket, key: str, dial: actions.Dial) -> None:
    """Answer on `listener` until a signal, which is raised again once requests have ended."""
    # asyncio does not do this for a socket that it is handed, and each answer would lag 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    rendering.compile_templates()
    pulse = Pulse(stopping=lambda: server.should_exit)
    config = uvicorn.Config(
        _application(listener.getsockname()[1], key, pulse, dial),
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    server: uvicorn.Server = uvicorn.Server(config)
    server.run([listener])
