"""A short-lived `copilot --headless`, for what no command does without a model turn."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from axiowl.errors import AxiOwlError
from axiowl.model import Json
from axiowl.providers.copilot.workspace import FAMILY
from axiowl.providers.edge import NotNow
from axiowl.providers.plumbing import holder
from axiowl.providers.plumbing.patience import wait_for

_SECONDS = 60
_HEADER = re.compile(r"Content-Length: \d+\r?\n\r?\n")
_ADVICE = "Check that `copilot` works in a terminal, then try again."


class _Error(BaseModel):
    message: str


class _Frame(BaseModel):
    id: int | str | None = None
    method: str | None = None
    error: _Error | None = None


def converse(
    program: str,
    env: Mapping[str, str],
    cwd: Path,
    session_id: str,
    calls: Sequence[tuple[str, Json]],
) -> None:
    """Make each call on the session in turn. No resume can begin meanwhile."""
    try:
        with holder.resume(
            FAMILY, session_id, [program, "--headless", "--stdio"], env=env, cwd=cwd
        ) as run:
            for number, (method, params) in enumerate(calls):
                _call(run, number, method, {"sessionId": session_id, **params})
    except NotNow as busy:
        raise AxiOwlError(str(busy), "Try again then.") from None


def _call(run: holder.Run, number: int, method: str, params: Json) -> None:
    request = json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
    run.send(f"Content-Length: {len(request)}\r\n\r\n{request}")
    wait_for(lambda: _reply(run, number) or run.ended(), _SECONDS)
    if (reply := _reply(run, number)) is None:
        raise AxiOwlError(
            f"Copilot did not answer {method}: {run.complaint() or 'it gave no reason'}", _ADVICE
        )
    if reply.error:
        raise AxiOwlError(f"Copilot refused {method}: {reply.error.message[:300]}", _ADVICE)


def _reply(run: holder.Run, number: int) -> _Frame | None:
    for body in _HEADER.split(run.output()):  # a line break cannot stand within a JSON string
        try:
            frame = _Frame.model_validate_json(body)
        except ValidationError:
            continue  # not yet complete
        if frame.id == number and frame.method is None:
            return frame
    return None
