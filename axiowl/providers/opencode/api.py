"""A short-lived `opencode serve`, for what no command does without a model turn."""

import base64
import json
import re
import secrets
from collections.abc import Mapping
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError

from axiowl.errors import AxiOwlError
from axiowl.providers.edge import NotNow
from axiowl.providers.opencode.database import FAMILY
from axiowl.providers.plumbing import holder
from axiowl.providers.plumbing.patience import wait_for

_SECONDS = 60
_LISTENING = re.compile(r"listening on http://127\.0\.0\.1:(\d+)\s")
_ADVICE = "Check that `opencode serve` works in a terminal, then try again."


class _Session(BaseModel):
    id: str


def entitle(
    program: str, env: Mapping[str, str], workspace: Path, title: str, session_id: str | None = None
) -> str:
    """Give a title to a closed session, or else to a new one. Returns the session's id."""
    password = secrets.token_urlsafe()
    argv = [program, "serve", "--pure", "--hostname=127.0.0.1", "--port=0"]
    method, path = ("PATCH", f"/session/{session_id}") if session_id else ("POST", "/session")
    held = session_id or f"new{secrets.token_hex(4)}"
    try:
        with (
            TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
            holder.resume(
                FAMILY, held, argv, env=_bare(env, scratch, password), cwd=workspace
            ) as run,
        ):
            wait_for(lambda: _LISTENING.search(run.output()) or run.ended(), _SECONDS)
            if not (listening := _LISTENING.search(run.output())):
                raise AxiOwlError(f"`opencode serve` did not start: {run.complaint()}", _ADVICE)
            url = f"{path}?{urlencode({'directory': workspace})}"
            return _request(int(listening[1]), password, method, url, title)
    except NotNow as busy:
        raise AxiOwlError(str(busy), "Try again then.") from None


def _bare(env: Mapping[str, str], scratch: str, password: str) -> dict[str, str]:
    """The user's database, and none of their configuration.

    OpenCode installs packages beside a configuration, under a lock. Stopped in the middle of
    that, it would leave the lock to hold up the next OpenCode for a minute.
    """
    return {
        **env,
        **dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME", "OPENCODE_CONFIG_DIR"), scratch),
        "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "npm_config_offline": "true",
        "OPENCODE_SERVER_USERNAME": "axiowl",
        "OPENCODE_SERVER_PASSWORD": password,
    }


def _request(port: int, password: str, method: str, url: str, title: str) -> str:
    credentials = base64.b64encode(f"axiowl:{password}".encode()).decode()
    headers = {"authorization": f"Basic {credentials}", "content-type": "application/json"}
    connection = HTTPConnection("127.0.0.1", port, timeout=_SECONDS)
    try:
        connection.request(method, url, json.dumps({"title": title}), headers)
        response = connection.getresponse()
        try:
            return _Session.model_validate_json(response.read()).id
        except ValidationError:
            raise AxiOwlError(
                f"OpenCode answered {response.status} and no session", _ADVICE
            ) from None
    except (OSError, HTTPException) as error:
        raise AxiOwlError(f"`opencode serve` did not answer: {error}", _ADVICE) from None
    finally:
        connection.close()
