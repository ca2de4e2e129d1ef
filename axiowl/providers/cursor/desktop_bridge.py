"""Cursor's own Desktop Bridge: HTTP over a local socket. This module loads pydantic."""

import http.client
import json
from collections.abc import Sequence
from contextlib import closing

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from axiowl.model import Json, Waiting
from axiowl.providers.cursor.bridge_files import Descriptor
from axiowl.providers.edge import Letter, NotNow, Report, Route, Seen
from axiowl.system import sockets

MAX_REQUEST_BYTES = 256 * 1024
_MAX_LISTED = 200
_SECONDS = 30.0
_FAULTS = (OSError, http.client.HTTPException, ValueError)


class _Thread(BaseModel):
    id: str


class _Listing(BaseModel):
    threads: list[_Thread]


class _Sent(BaseModel):
    status: str = Field(validation_alias=AliasChoices("status", "outcome"))
    thread_id: str | None = Field(None, alias="threadId")
    reason: str = ""


def _post(stream: sockets.Stream, bridge: Descriptor, body: bytes) -> tuple[int, bytes]:
    connection = http.client.HTTPConnection("localhost")
    connection.sock = stream
    headers = {"Authorization": f"Bearer {bridge.token}", "Content-Type": "application/json"}
    connection.request("POST", "/", body, headers)
    # `getresponse` may close the stream before the body is read, which only a socket survives.
    with http.client.HTTPResponse(stream) as response:  # type: ignore[arg-type]
        response.begin()
        return response.status, response.read(4 << 20)


def _may_hold(bridge: Descriptor, chat_id: str) -> bool:
    try:
        with closing(sockets.connect(bridge.address, 5.0)) as stream:
            _, reply = _post(stream, bridge, b'{"type":"listThreads"}')
        threads = _Listing.model_validate_json(reply).threads
    except _FAULTS:
        return False
    return len(threads) >= _MAX_LISTED or any(thread.id == chat_id for thread in threads)


def route(bridges: Sequence[Descriptor], chat_id: str, mark: Json) -> Route:
    bridge = next((bridge for bridge in bridges if _may_hold(bridge, chat_id)), None)
    if bridge is None:
        raise NotNow("the Desktop Bridge does not offer this chat", Waiting.NEXT_TURN)
    return Route("cursor_desktop_bridge", lambda letter: [_send(bridge, chat_id, letter)], mark)


def _send(bridge: Descriptor, chat_id: str, letter: Letter) -> Report:
    # `force` would interrupt a running turn.
    request = {"type": "sendMessage", "threadId": chat_id, "text": letter.text, "force": False}
    body = json.dumps(request, ensure_ascii=False).encode()
    if len(body) > MAX_REQUEST_BYTES:
        limit = f"Cursor's Desktop Bridge takes {MAX_REQUEST_BYTES} bytes at most"
        return Report(Seen.REFUSED, f"{limit}, and this needs {len(body)}")
    try:
        stream = sockets.connect(bridge.address, _SECONDS)
    except OSError as error:
        raise NotNow(f"the Desktop Bridge closed before the write: {error}") from None
    try:
        with closing(stream):
            status, reply = _post(stream, bridge, body)
        if status in (401, 403, 413):
            return Report(Seen.REFUSED, f"the Desktop Bridge answered HTTP {status}")
        return _verdict(_Sent.model_validate_json(reply), chat_id)
    except ValidationError:  # its words would quote the reply, which may quote the text
        return Report(Seen.CUT_OFF, "the Desktop Bridge's answer is in no form that AxiOwl knows")
    except _FAULTS as error:
        return Report(Seen.CUT_OFF, f"the Desktop Bridge did not answer: {type(error).__name__}")


def _verdict(sent: _Sent, chat_id: str) -> Report:
    said = f"Cursor answered {sent.status} {sent.reason}".strip()[:200]
    if sent.status in ("not-sendable", "unknown-thread", "not-found"):
        return Report(Seen.REFUSED, said)
    if sent.status not in ("submitted", "queued"):
        return Report(Seen.CUT_OFF, said)
    if sent.thread_id is None:
        return Report(Seen.UNVERIFIED, f"{said}, and named no chat")
    if sent.thread_id != chat_id:
        return Report(Seen.MISDELIVERED, f"Cursor put it in {sent.thread_id[:128]}")
    return Report(Seen.ACCEPTED, said)
