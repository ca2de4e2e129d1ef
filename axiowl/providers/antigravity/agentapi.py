"""The `agentapi` command, which works only in a sidecar's environment."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

from pydantic import AliasPath, BaseModel, Field, ValidationError

from axiowl.errors import AxiOwlError
from axiowl.model import Json
from axiowl.providers.antigravity import places
from axiowl.providers.plumbing.commands import run_to_end
from axiowl.system import files, programs

_MAX_ARGUMENT_BYTES = 128 * 1024 - 1  # on Linux
_MAX_COMMAND_UNITS = 32_766  # of UTF-16, on Windows
_HAND_OFF = re.compile(r'(?im)^@?"([^"\n]+\.exe)" +agentapi +%\*\s*$')
_SECONDS = 20
_ASK_AGAIN_SECONDS = 10

_obstacles: dict[str, tuple[float, str]] = {}


class _Metadata(BaseModel):
    response: Json = Field(min_length=1)


class _Echo(BaseModel):
    recipient: str = Field(validation_alias=AliasPath("response", "sendMessage", "recipientId"))


def _program() -> list[str]:
    """On Windows it is a batch file, which would break the text up and run parts of it."""
    usual = places.data_dir(os.environ, places.APP_DATA) / "bin"
    found = programs.find("agentapi", os.environ) or programs.find("agentapi", {"PATH": str(usual)})
    if found is None:
        raise AxiOwlError("the app has given its sidecar no `agentapi`")
    if not found.endswith((".bat", ".cmd")):
        return [found]
    script = (files.read(Path(found)) or b"").decode(errors="replace")
    if not (line := _HAND_OFF.search(script)):
        raise AxiOwlError(f"{found} is a batch file, and AxiOwl cannot tell what it runs")
    return [str(Path(found).parent / os.path.expandvars(line[1].removeprefix("%~dp0"))), "agentapi"]


def obstacle(conversation_id: str) -> str | None:
    """Why the app cannot be sent text for it now. What it does with an unknown id is not known."""
    until, cause = _obstacles.pop(conversation_id, (0.0, ""))
    if time.monotonic() >= until:
        try:
            command = [*_program(), "get-conversation-metadata", conversation_id]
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
    try:
        command = [*_program(), "send-message", "--", conversation_id]
        argument = _last_argument(command, text)
        done = subprocess.run(
            [*command, argument], stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
        )
        echo = _Echo.model_validate_json(done.stdout)
    except AxiOwlError as error:
        return _outcome("refused", error.cause)
    except OSError as error:
        return _outcome("refused", f"could not run `agentapi`: {error.strerror}")
    except subprocess.TimeoutExpired:
        return _outcome("uncertain", f"`agentapi` did not finish in {_SECONDS} s")
    except ValidationError:
        return _outcome("uncertain", f"`agentapi` gave no receipt (status {done.returncode})")
    if echo.recipient != conversation_id:
        return _outcome("misdelivered", f"`agentapi` sent it to {echo.recipient[:128]}")
    return _outcome("unverified", "`agentapi` echoed it, which proves nothing")


def _last_argument(command: list[str], text: str) -> bytes:
    """The text as it is passed, whatever the locale. Raises AxiOwlError if it cannot be."""
    if "\0" in text:
        raise AxiOwlError("`agentapi` takes the text as an argument, which can hold no NUL")
    if sys.platform == "win32":
        size = len(subprocess.list2cmdline([*command, text]).encode("utf-16-le")) // 2
        most, unit = _MAX_COMMAND_UNITS, "characters in a command"
    else:
        size, most, unit = len(text.encode()), _MAX_ARGUMENT_BYTES, "bytes"
    if size > most:
        raise AxiOwlError(f"`agentapi` takes {most} {unit} at most, and this needs {size}")
    return text.encode()


def _outcome(outcome: str, detail: str) -> Json:
    return {"outcome": outcome, "detail": detail}
