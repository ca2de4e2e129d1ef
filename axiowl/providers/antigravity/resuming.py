"""Running a turn in an `agy` conversation that no process has open."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from axiowl.errors import AxiOwlError
from axiowl.model import Json
from axiowl.providers.antigravity import places
from axiowl.providers.edge import Home, Route, Target
from axiowl.providers.plumbing import headless, holder
from axiowl.providers.plumbing.patience import wait_for
from axiowl.providers.plumbing.recognising import is_session_id

FAMILY = "antigravity-cli"

# Never `--dangerously-skip-permissions`, and never `--continue`, which picks the latest.
_HEADLESS = ("--input-format", "stream-json", "--output-format", "stream-json")
_GREETING_SECONDS = 5  # it may name its conversation only after reading a prompt
_FIRST_TURN_SECONDS = 180


def _success_of(row: Json) -> bool | None:
    """Only this says whether a turn completed; the exit status does not."""
    result = row.get("result") if row.get("event") == "result" else None
    return result.get("status") == "SUCCESS" if isinstance(result, dict) else None


OUTPUT = headless.Output(
    session_of=lambda row: row.get("conversation_id") if row.get("event") == "init" else None,
    success_of=_success_of,
)


def _command(home: Home, *options: str) -> list[str]:
    return [home.require(places.PROGRAM), *options, *_HEADLESS, "--print-timeout", "0"]


def _frame(text: str) -> str:
    message = {"role": "user", "content": [{"type": "text", "text": text}]}
    return json.dumps({"event": "user", "message": message}) + "\n"


def _unknown(target: Target) -> AxiOwlError:
    return AxiOwlError(
        f"`agy` has no conversation {target.session_id} any more",
        "Point the name at another with `axiowl registry rebind`.",
    )


def require_existing(target: Target) -> None:
    """Given an id that it cannot find, `agy` warns and runs the prompt in a new conversation."""
    stored = places.database(target.home.path, target.session_id)
    if not is_session_id(target.session_id) or not stored.exists():
        raise _unknown(target)


@contextmanager
def route(target: Target, env: Mapping[str, str], mark: Json) -> Iterator[Route]:
    require_existing(target)
    wanted = target.session_id
    command = _command(target.home, "--conversation", wanted)
    with holder.resume(FAMILY, wanted, command, env=env, cwd=target.workspace) as run:
        opened = headless.await_session(run, OUTPUT, mark, _GREETING_SECONDS)
        if opened not in (None, wanted) or f'"{wanted}" not found' in run.complaint():
            raise _unknown(target)
        if run.ended():
            raise AxiOwlError(f"`agy` exited at once: {run.complaint()}", "Run `axiowl doctor`.")
        mark["run"] = run.id
        yield Route(
            "agy_resume",
            lambda letter: headless.hand_over(run, OUTPUT, mark, wanted, _frame(letter.text)),
            mark,
        )


def create(home: Home, env: Mapping[str, str], workspace: Path, name: str) -> str:
    """The id of a new conversation. `agy` has no way to make one but a first turn."""
    mark: Json = {}
    with holder.resume(f"{FAMILY}-new", name, _command(home), env=env, cwd=workspace) as run:
        run.send(_frame(headless.FIRST_PROMPT), close=True)
        wait_for(run.ended, _FIRST_TURN_SECONDS)
        run.stop()
        made, complaint = headless.await_session(run, OUTPUT, mark, 0), run.complaint()
        run.discard()
    if made and mark.get("succeeded") and places.database(home.path, made).exists():
        return made
    raise AxiOwlError(
        f"`agy` did not complete a first turn: {complaint or 'it gave no reason'}",
        "Check that `agy` works in a terminal, then try again.",
    )
