"""The `agentapi` command, which works only in a sidecar's environment."""

import os
import subprocess
import time

from pydantic import AliasPath, BaseModel, Field, ValidationError

from axiowl.errors import AxiOwlError
from axiowl.model import Json
from axiowl.providers.plumbing.commands import run_to_end

MAX_TEXT_BYTES = 128 * 1024 - 1  # the text is one argument, and Linux allows no longer one
_SECONDS = 20
_ASK_AGAIN_SECONDS = 10

_obstacles: dict[str, tuple[float, str]] = {}


class _Metadata(BaseModel):
    response: Json = Field(min_length=1)


class _Echo(BaseModel):
    recipient: str = Field(validation_alias=AliasPath("response", "sendMessage", "recipientId"))


def obstacle(conversation_id: str) -> str | None:
    """Why the app cannot be sent text for it now. What it does with an unknown id is not known."""
    until, cause = _obstacles.pop(conversation_id, (0.0, ""))
    if time.monotonic() >= until:
        command = ["agentapi", "get-conversation-metadata", conversation_id]
        try:
            _Metadata.model_validate_json(run_to_end(command, env=os.environ, seconds=_SECONDS))
        except AxiOwlError as error:
            cause = error.cause
        except ValidationError:
            cause = "the app does not describe this conversation"
        else:
            return None
        until = time.monotonic() + _ASK_AGAIN_SECONDS
    _obstacles[conversation_id] = until, cause
    return cause


def send(conversation_id: str, text: str) -> Json:
    """The result of the bridge's `send`. It quotes no output, which may hold the text."""
    argument = text.encode()
    if len(argument) > MAX_TEXT_BYTES or b"\0" in argument:
        return _outcome("refused", f"`agentapi` takes {MAX_TEXT_BYTES} bytes at most, and no NUL")
    command: list[str | bytes] = ["agentapi", "send-message", "--", conversation_id, argument]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
        )
        echo = _Echo.model_validate_json(done.stdout)
    except OSError as error:
        return _outcome("refused", f"could not run `agentapi`: {error.strerror}")
    except subprocess.TimeoutExpired:
        return _outcome("uncertain", f"`agentapi` did not finish in {_SECONDS} s")
    except ValidationError:
        return _outcome("uncertain", f"`agentapi` gave no receipt (status {done.returncode})")
    if echo.recipient != conversation_id:
        return _outcome("misdelivered", f"`agentapi` sent it to {echo.recipient[:128]}")
    return _outcome("unverified", "`agentapi` echoed it, which proves nothing")


def _outcome(outcome: str, detail: str) -> Json:
    return {"outcome": outcome, "detail": detail}
